"""A round's news, for people to read."""

from inferledger.analysis.news.answer import News
from inferledger.analysis.notebook import filled_columns
from inferledger_cli.answers.parts import print_closing, print_columns, print_headline, print_notes
from inferledger_cli.output import say


def print_news(news: News, *, verbose: bool) -> None:
    print_headline(news.headline)
    for section in news.sections(every_gain=verbose):
        say(f"{section.title}\n{'-' * len(section.title)}")
        print_notes(section.sentences, say)
        if filled_columns(section.table):
            print_columns(section.table)
        say()
    print_closing(news.notes, say, verbose=verbose)
