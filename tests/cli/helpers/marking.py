"""Running the command that marks regions, and reading them back."""

import os

import support

MARKER = os.environ["MARKER"]
MARKER_ON_MAC = os.environ.get("MARKER_ON_MAC")

# Thread N does 10 N in outer alone, and 100 N on 5 N items in inner.
NESTED = "threads=16 begin=outer work=10 begin=inner work=100 items=5 end=inner end=outer"
SCALES = range(1, 17)


class Saved:
    """A results file, with its regions by path and its events and metrics by name."""

    def __init__(self, path, text=""):
        self.results = support.load_results(path)
        self.text = " ".join(text.split())
        self.warnings = " ".join(self.results.get("warnings", []))
        self.whole = self.results["measurements"][0]
        self.regions = {}
        for measurement in self.results["measurements"]:
            rows = [*measurement.get("threads", []), *measurement.get("sources", [])]
            for part in (measurement, *rows):
                for key in ("events", "metrics"):
                    part[key] = support.by_name(part[key])
            if measurement["kind"] == "region":
                self.regions["/".join(measurement["path"])] = measurement

    def count(self, region, event):
        found = self.regions[region]["events"][event]
        return found["status"], found["value"]


def stat_regions(command, *arguments, **options):
    run = command("stat", "--regions", "--json", "regions.json", *arguments, **options)
    return Saved("regions.json", run.stderr)
