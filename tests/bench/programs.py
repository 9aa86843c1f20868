"""Running the benchmark programs, which CTest names in the environment."""

import os

import pytest

import support


def path_of(variable):
    if variable not in os.environ:
        pytest.skip(f"{variable} was not built")
    return os.environ[variable]


class Benchmarks(support.Command):
    def measure(self, *arguments, **options):
        """Returns the results, with measurements, events and metrics by name, and the text."""
        run = self("--json", "out.json", *arguments, **options)
        results = support.load_results("out.json")
        for measurement in results["measurements"]:
            measurement["events"] = support.by_name(measurement["events"])
            measurement["metrics"] = support.by_name(measurement["metrics"])
        results["measurements"] = support.by_name(results["measurements"])
        results["text"] = " ".join(run.stdout.split())
        return results

    def one(self, name, *arguments, **options):
        return self.measure("--filter", name, *arguments, **options)["measurements"][name]


def medians(measurement):
    events = measurement["events"]
    return {name: event["median"]["value"] for name, event in events.items() if "median" in event}
