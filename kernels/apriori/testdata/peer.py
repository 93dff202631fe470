"""Mine the table given on standard input with mlxtend, and print the itemsets and its best time."""

import json
import signal
import sys
import time

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, fpgrowth

problem = json.load(sys.stdin)
words = np.array(problem["Columns"], dtype="<u8")
rows = problem["Rows"]
table = pd.DataFrame(np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")[:, :rows].T.astype(bool))


def run(method):
    start = time.perf_counter()
    found = method(table, min_support=(problem["MinCount"] - 0.5) / rows, max_len=problem["MaxSize"] or None)
    seconds = time.perf_counter() - start
    names = ("[" + " ".join(map(str, sorted(items))) + "]" for items in found.itemsets)
    return seconds, {name: round(support * rows) for name, support in zip(names, found.support)}


def give_up(*_):
    raise TimeoutError


seconds, sets = min((run(apriori) for _ in range(2)), key=lambda result: result[0])
# fpgrowth can take minutes on a dense table, so it is stopped once it has lost.
signal.signal(signal.SIGALRM, give_up)
try:
    signal.setitimer(signal.ITIMER_REAL, 2 * seconds)
    seconds = min(seconds, run(fpgrowth)[0])
    signal.setitimer(signal.ITIMER_REAL, 0)
except TimeoutError:
    pass
json.dump({"Seconds": seconds, "Sets": sets}, sys.stdout)
