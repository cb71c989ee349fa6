import pytest

from inferledger.curate.parsing import accuracy_labels
from inferledger.harness.accuracy_text import parse_accuracy


def parse(text):
    return parse_accuracy(text.encode(), accuracy_labels())


@pytest.mark.parametrize(
    ("text", "metric", "value"),
    [
        ("accuracy=76.5%, good=765, total=1000", "acc", 76.5),
        ("accuracy=76.5%, good=765, total=1000hash=ab", "samples", 1000),
        ("running accuracy: 12\naccuracy=76.5%, good=765, total=1000", "acc", 76.5),
        ("mAP=37.5%", "mAP", 37.5),
        ("{'Car': [56.2], 'Total': 54.5}", "mAP", 54.5),
        ('{"exact_match": 83.5, "f1": 90.5}', "F1", 90.5),
        ('"roc_auc": 1.5,\nAUC=80.5%, accuracy=96.5%', "AUC", 80.5),
        ("metric/window_gauc/rating: 1.0\nmetric/lifetime_gauc/rating: 0.75", "DLRM_AUC", 0.75),
        ("metric/lifetime_gauc_num_samples/rating: 9\nmetric/lifetime_gauc/rating: 0.75", "DLRM_AUC", 0.75),
        ("Accuracy: mean = 0.865, kidney = 0.93", "DICE", 0.865),
        ("Word Error Rate: 2.5%, accuracy=97.5%", "ACCURACY", 97.5),
        ("BLEU: 23.5", "bleu", 23.5),
        ("{'FID_SCORE': '23.5', 'CLIP_SCORE': '31.5'}", "CLIP_SCORE", 31.5),
        ("{'rougeLsum': 42.5, 'rougeL': 28.5}", "ROUGEL", 28.5),
        ("{'rouge1': np.float64(44.5)}", "ROUGE1", 44.5),
        ("{'gen_len': np.int64(2772)}", "GEN_LEN", 2772),
        ("Overall raw accuracy: 82.5%\n'exact_match': 83.5", "exact_match", 83.5),
        ("Threshold: 69.7\nvbench_score: 70.5", "vbench_score", 70.5),
        ("Accuracy: 98.5\n  retrieval_accuracy: 0.98", "E2E_ACCURACY", 98.5),
        ("accuracy=76,5%, good=765, total=1000", "acc", None),
        ("{'rouge1': nan}", "ROUGE1", None),
    ],
)
def test_metrics(text, metric, value):
    assert parse(text + "\n").values[metric].number == value


def test_progress_bars_add_no_lines():
    assert parse("1%\r50%\r100%\nmAP=37.5%\n").values["mAP"].line == 2


def test_a_number_that_ends_the_file_may_be_cut_short():
    parsed = parse("{'rouge1': 44.5, 'tokens_per_sample': 28")
    assert "TOKENS_PER_SAMPLE" not in parsed.values
    assert [(problem.code, problem.name) for problem in parsed.problems] == [("log_truncated", "TOKENS_PER_SAMPLE")]


def test_the_first_of_two_scores_is_used_and_the_second_reported():
    parsed = parse("mAP=37.5%\nmAP=12%\n")
    assert parsed.values["mAP"].number == 37.5
    assert [(problem.code, problem.line) for problem in parsed.problems] == [("value_repeated", 2)]
