"""-M on each chip, against values worked out by hand."""

import pytest

from support import work

APPLE_RATIOS = """instructions=2000000 instructions:k=500000 INST_BRANCH=400000
    BRANCH_MISPRED_NONSPEC=10000 L1D_CACHE_MISS_LD_NONSPEC=6000 L1D_CACHE_MISS_LD=9000
    LD_UNIT_UOP=450000 L1I_CACHE_MISS_DEMAND=3000 L2_TLB_MISS_DATA=500
    L2_TLB_MISS_INSTRUCTION=100"""
INTEL_RATIOS = """instructions=2000000 BR_INST_RETIRED.ALL_BRANCHES=400000
    BR_MISP_RETIRED.ALL_BRANCHES=10000 MEM_LOAD_RETIRED.L1_MISS=6000
    MEM_INST_RETIRED.ALL_LOADS=300000 ICACHE_64B.IFTAG_MISS=3000 L2_RQSTS.MISS=1600
    LONGEST_LAT_CACHE.MISS=800 DTLB_LOAD_MISSES.WALK_COMPLETED=500 ITLB_MISSES.WALK_COMPLETED=100"""
RATIOS = {
    "branch-miss-rate": 0.025,
    "branch-mpki": 5,
    "l1d-miss-rate": 0.02,
    "l1d-mpki": 3,
    "l1i-mpki": 1.5,
    "dtlb-mpki": 0.25,
    "itlb-mpki": 0.05,
}


@pytest.mark.parametrize("spec", ["m1", "m3", "m4", "m4,gen=B", "m5", "intel"])
def test_cache_branch_and_tlb(mac, spec):
    is_intel = spec == "intel"
    command = work(INTEL_RATIOS if is_intel else APPLE_RATIOS)
    metrics = mac(spec).stat("--passes", "-M", "cache,branch,tlb", *command)["metrics"]
    expected = {**RATIOS, **({"l2-mpki": 0.8, "llc-mpki": 0.4} if is_intel else {})}
    assert {name: metrics[name]["value"] for name in expected} == pytest.approx(expected)
    assert {metrics[name]["status"] for name in expected} == {"exact"}
    assert is_intel or metrics.get("llc-mpki", {}).get("value") is None


STALLS = "cycles=1000 MAP_STALL=300 MAP_REWIND=50 MAP_DISPATCH_BUBBLE=100"
SLOT_STALLS = "cycles=1000 MAP_STALL_NONRECOVERY=300 MAP_RECOVERY=50"
M1_MAPPED = "MAP_INT_UOP=2000 MAP_LDST_UOP=1200 MAP_SIMD_UOP=400"

# Each is made so that 40% of slots are useful, 20% undelivered, 30% stalled and 10% discarded.
# The slots are 1,000 cycles times the width: 8 on M1, 9 on M3, 10 on M4 and 4 on Intel.
BALANCED = [
    ("m1", f"{STALLS} RETIRE_UOP=3200 {M1_MAPPED}"),
    ("m3", f"{STALLS} RETIRE_UOP=3600 MAP_UOP=4050"),
    ("m4", f"{STALLS} RETIRE_UOP=4000 MAP_UOP=4500"),
    ("m4,gen=B", f"{SLOT_STALLS} RETIRE_UOP=4000 MAP_UOP=4500 MAP_DISPATCH_BUBBLE_SLOT=2000"),
    # No width is known for M5. These counts imply 12.
    ("m5", f"{SLOT_STALLS} RETIRE_UOP=4800 MAP_UOP=5400 MAP_DISPATCH_BUBBLE_SLOT=2400"),
    (
        "intel",
        """cycles=1000 UOPS_RETIRED.RETIRE_SLOTS=1600 UOPS_ISSUED.ANY=1800
        INT_MISC.RECOVERY_CYCLES=50 IDQ_UOPS_NOT_DELIVERED.CORE=800""",
    ),
    # Half the cycles are on four-wide cores, which leaves 6,000 slots.
    (
        "m1",
        """cycles=500 migrate=1 cycles=500 MAP_STALL=300 MAP_REWIND=50 RETIRE_UOP=2400
        MAP_INT_UOP=2700""",
    ),
]


def shares(measurement):
    names = ("useful", "delivery", "processing", "discarded")
    return [measurement["metrics"][name]["value"] for name in names]


@pytest.mark.parametrize("spec, steps", BALANCED)
def test_topdown_fits_one_pass(mac, spec, steps):
    measurement = mac(spec).stat("-M", "topdown", *work(steps))
    assert shares(measurement) == pytest.approx([0.4, 0.2, 0.3, 0.1])
    assert spec == "intel" or "not been validated" in " ".join(measurement["text"].split())


def test_topdown_takes_an_overlap_out_of_processing(mac):
    """0.4 useful, 0.5 stalled, 0.1 discarded and 0.15 of bubbles are 0.15 too many."""
    stalls = "cycles=1000 MAP_STALL=500 MAP_REWIND=50 MAP_DISPATCH_BUBBLE=150"
    steps = f"{stalls} RETIRE_UOP=3200 {M1_MAPPED}"
    measurement = mac("m1").stat("-M", "topdown", *work(steps))
    assert shares(measurement) == pytest.approx([0.4, 0.15, 0.35, 0.1])


def test_topdown_is_not_exact_where_the_core_split_is_unknown(mac):
    metrics = mac("m1").stat("-M", "topdown", *work(f"fork migrate=1 {BALANCED[0][1]}"))["metrics"]
    assert metrics["useful"]["status"] != "exact"


def test_the_cores_widths_follow_the_family_and_not_the_databases_name(mac):
    def useful(spec):
        metrics = mac(spec).stat(
            "--passes", "-M", "topdown", *work(SLOT_STALLS + " RETIRE_UOP=4000 MAP_UOP=4000")
        )["metrics"]
        return metrics["useful"]["value"]

    assert useful("m4-max,gen=B") == pytest.approx(0.4)
    assert useful("unknown,gen=B,db-name=as4") != pytest.approx(0.4)
