"""A made-up round of any size, in which no two logs are alike."""

import json

from inferledger.demo.logs import Run, llama_accuracy, run_files, system_file

_RESULTS = [(model, scenario) for model in ("llama2-70b-99", "mixtral-8x7b") for scenario in ("Offline", "Server")]
_RESULTS += [(m, s) for m in ("resnet50", "retinanet") for s in ("Offline", "Server", "SingleStream")]


def large_round(results: int, other_paths: int) -> dict[str, str]:
    files = {f"closed/Org{n % 50}/code/part{n // 500}/file{n}.py": "pass\n" for n in range(other_paths)}
    for number in range(results):
        system, (model, scenario) = number // len(_RESULTS), _RESULTS[number % len(_RESULTS)]
        submitter, count = f"Org{system % 50}", 2 ** (system // 50 % 4)
        length = {"llama2-70b-99": 290 + number % 97 / 10, "mixtral-8x7b": 145 + number % 89 / 100}.get(model)
        run = Run(scenario, count * (100 + number / 1000), length, latency_ms=10 + number / 1e5)
        directory = f"closed/{submitter}/results/system{system}/{model}/{scenario}"
        files |= run_files(directory, run)
        files[f"closed/{submitter}/systems/system{system}.json"] = system_file(submitter, "NVIDIA L40S", count)
        files[f"{directory}/measurements.json"] = json.dumps({"weight_data_types": "fp8"})
        accuracy = llama_accuracy(length) if length else "accuracy=76.1%, good=38050, total=50000\nmAP=37.4%\n"
        files[f"{directory}/accuracy/accuracy.txt"] = f"{accuracy}hash={number:064x}\n"
    return files
