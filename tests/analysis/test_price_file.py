import pytest

from inferledger.analysis.names import products_called
from inferledger.analysis.price_file import MAX_PRICE_FILE_BYTES, MAX_PRICE_ROWS, read_prices
from inferledger.errors import UsageError

HEADER = "accelerator,price_per_hour\n"
STATED = "accelerator,price_per_gpu_hour\n"
RELEASE = ["NVIDIA B200 SXM 180GB", "NVIDIA L4", "NVIDIA H100 SXM 80GB"]
PLAIN = HEADER + "B200,5.50\nL4,0.125\n"


@pytest.fixture
def read(tmp_path):
    def read_content(content):
        (tmp_path / "prices.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_prices(tmp_path / "prices.csv", RELEASE)

    return read_content


@pytest.mark.parametrize(
    ("content", "currency"),
    [
        (PLAIN, None),
        (PLAIN.encode("utf-8-sig"), None),
        (PLAIN.replace(",", "\t").encode("utf-16"), None),
        (PLAIN.replace("\n", "\r\n"), None),
        (PLAIN.replace("\n", "\r"), None),
        (STATED + "B200,5.50\nL4,.125\n" + STATED + "# ask again, in May\n,\n", None),
        (HEADER + 'B200,"5,50"\nL4,"0,125"\n', None),
        ("sep=;\nGPU;Price\nB200;5,50 €\nL4;0,125\u00a0€\n", "EUR"),
        ("gpu,$/GPU/h,notes\nB200,5.5,Zürich\nL4,0.125,\n".encode("cp1252"), "$"),
        ("Prices per GPU\nGPU,Price per GPU per hour,Unit\nB200,CZK 5.5,GPU-hour\nL4,0.125 an hour,\n", "CZK"),
        ("GPU list, hourly\n\nGPU;Hourly price per GPU\nB200;5.50\nL4;0.125\n", None),
        ("Monthly review,,\n,ACCELERATOR, USD per GPU-hour\n,B200, $5.50/hr\n,L4, US$ 0.125 per GPU-hour\n", "USD"),
        ("Price ($/GPU-h),GPU memory,GPU model,Currency\n5.5,180,B200,CAD\n0.125,24,L4,CAD\n", "CAD"),
        ("name,gpu,gpus,price_per_gpu_hour,price_per_month\nbig,B200,8,5.5,9\nsmall,L4,1,0.125,9\n", None),
    ],
)
def test_files_as_people_save_them(read, content, currency):
    found = read(content)
    assert [(price.name, price.per_hour) for price in found.prices] == [("B200", 5.5), ("L4", 0.125)]
    assert found.currency == currency


@pytest.mark.parametrize(
    ("content", "price"),
    [
        (HEADER + "B200,1.250\n", 1.25),
        (HEADER + 'B200,"1,250"\nL4,"0,5"\n', 1.25),
        (HEADER + 'B200,"¥1,250.00"\n', 1250),
        ("gpu;price\nB200;1,250\n", 1.25),
        ("gpu;price\nB200;1.250,00\n", 1250),
        ("gpu;price\nB200;1 250\n", 1250),
        ("gpu;price\nB200;1.250\nL4;0.5\n", 1.25),
        ("gpu,price_per_gpu_hour,memory\nB200,5,180\n", 5),
        ('gpu;price_per_gpu_hour;notes\nB200;5,5;"two\nlines, 3 words"\n', 5.5),
        (HEADER + "RTX 4090,2\nMI300X,3\nGTX 1650,1\nRTX 60,1\n", 2),
    ],
)
def test_numbers_that_the_file_settles(read, content, price):
    assert read(content).prices[0].per_hour == price


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + 'B200,"1,250"\n', "line 2: '1,250' could be 1250 or 1.250"),
        ("gpu;price\nB200;1.250\n", "line 2: '1.250' could be 1250 or 1.250"),
        ("gpu;price\nL4;0.5\nB200;1,250\n", "line 3: '1,250' could be"),
        (HEADER + "B200,5,50\n", "line 2: 5,50 may be one price, split at its comma"),
        ("gpu,price,provider\nB200,$5,50\n", "line 2: $5,50 may be one price"),
        (HEADER + "B200,180,x,5.5\n", "line 2: the row has more cells"),
        (HEADER + '"B200,5\nL4,1\n', "line 2: a quote opens here"),
        (HEADER + "B200,0\n", "line 2: '0' is not an hourly price"),
        (HEADER + "B200,-2\n", "'-2' is not an hourly price"),
        (HEADER + "B200,nan\n", "'nan' is not an hourly price"),
        (HEADER + "B200,2-3\n", "'2-3' is not an hourly price"),
        (HEADER + "B200,$900/month\n", "'$900/month' is not an hourly price"),
        (HEADER + "B200,$5\nL4,€1\n", "line 3: prices are in both $ and EUR"),
        ("gpu,price,currency\nB200,5,USD\nL4,1,CAD\n", "line 3: prices are in both USD and CAD"),
        ("gpu,spot price,list price\nB200,1,2\n", "line 1: spot_price and list_price could each be the price"),
        ("gpu,price per month\nB200,900\n", "such as accelerator,price_per_gpu_hour"),
        *(
            (f"gpu,{header}\nB200,900\n", "such as accelerator,price_per_gpu_hour")
            for header in (
                *("price_per_quarter", "price_per_fortnight", "quarterly price", "Price/Monat", "price (k$)"),
                *(
                    "price per 24 hours",
                    "24h price",
                    "$/min",
                    "8-GPU price",
                    "cents per hour",
                    "price per pod hour",
                    "price_pcm",
                ),
            )
        ),
        (HEADER + "B200,900 per quarter\n", "is not an hourly price"),
        (HEADER + "B200,(5)\n", "is not an hourly price"),
        (HEADER + "B200,12\0\0\x00345.6\n", "line 2: it has NULs"),
        ("gpu;price\nB200;5,50 €\n".encode("cp1252"), "line 2: it has NULs, or bytes that are not UTF-8. Save the"),
        (PLAIN.encode("utf-16-le"), "not UTF-8"),
        ("Karte;Monat\nB200;900\n", "no row names both an accelerator column and an hourly price column"),
        ("", "no row names both"),
        ("B200,5.50\n", "no row names both"),
        ("gpu\tprice\nB200\t1.250\n", "could be 1250 or 1.250"),
        (HEADER + ",5\n", "line 2: the price has no accelerator's name"),
        (STATED + "B200,5\nGPU,price_per_node_hour\nH100,24\n", "line 3: 'GPU price_per_node_hour' may begin a table"),
        (STATED + "B200,5\nIn euros\nH100,2\n", "line 3: 'In euros' may begin a table"),
        ("gpu,price_per_gpu_hour,paid in\nB200,5,USD\nL4,1,EUR\n", "line 3: prices are in both USD and EUR"),
        ("gpu,price_per_gpu_hour,currency\nB200,900,cents\n", "'cents' is no currency"),
        (STATED + "B200,C$5\nL4,$1\n", "both CAD and $"),
        (HEADER, "it holds no price"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        pytest.param(HEADER + "L4,1\n" * (MAX_PRICE_ROWS + 1), "over 1,000 rows", id="rows"),
        pytest.param(b" " * (MAX_PRICE_FILE_BYTES + 1), "over 1,048,576 bytes", id="bytes"),
        pytest.param(HEADER + "x" * 200_000, "can't be read as CSV", id="cell"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_cause(read, content, message):
    with pytest.raises(UsageError) as refusal:
        read(content)
    assert "prices.csv" in str(refusal.value) and message in str(refusal.value)


@pytest.mark.parametrize(
    "content",
    [
        "{header},GPUs\nB200,49.60,8x\n",
        "{header},notes\nB200,49.60,per node\n",
        "Preise je Server\n{header}\nB200,49.60\n",
        "{header}\nB200,49.60\n\nAll prices are per month\n",
        "{header}\nB200,49.60\n# for eight\n",
        "{header}\nB200,49.60\nPrices are for a B200 node\n",
        "{header}\nB200,49.60\nGPUs per node,8\n",
        "{header}\nB200,49.60\n,per node\n",
        "{header},\nB200,49.60,per node\n",
        *(f"{{header}}\n{name},49.60\n" for name in ("8x B200", "B200x8", "B200 node", "HGX B200", "B200 (monthly)")),
    ],
)
def test_only_a_header_that_states_the_unit_may_have_other_text_around_it(read, content):
    with pytest.raises(UsageError, match="rename that column to price_per_gpu_hour"):
        read(content.format(header="GPU,Price/hr"))
    assert read(content.format(header="GPU,Price/GPU/hr")).prices[0].per_hour == 49.6


def test_a_product_s_own_words_say_nothing_else(read):
    assert read(HEADER + "NVIDIA H100-SXM5 80 GB HBM3,2\nAcme Z9,1\nL4,n/a\n").prices[0].per_hour == 2


@pytest.mark.parametrize(
    "prices", [{"B200": 0}, {"B200": "1,250"}, {"B200": True}, {"L4": float("nan")}, {"8x B200": 40}]
)
def test_a_mapping_needs_plain_names_and_numbers(prices):
    with pytest.raises(UsageError, match="prices has"):
        read_prices(prices, RELEASE)


MI355X, CAPPED = "AMD Instinct MI355X 288GB", "AMD Instinct MI355X 288GB (1000 W cap)"
KNOWN = [MI355X, CAPPED, "NVIDIA GB200", "NVIDIA L40S", "NVIDIA RTX PRO 6000 Blackwell Server Edition", "Madeup Comet"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("mi355x", [MI355X]),
        (CAPPED.upper(), [CAPPED]),
        ("AMD Instinct MI355X 288GB HBM3e (Power Cap 1000 W)", [CAPPED]),
        ("RTX PRO 6000", [KNOWN[4]]),
        ("comet", ["Madeup Comet"]),
        *((text, []) for text in ("B200", "L40", "RTX 6000", "AMD", "MI355X 144GB", "N/A", "?")),
    ],
)
def test_a_price_names_one_product(text, names):
    assert products_called(text, KNOWN) == names
