"""Train libsvm on the problem given on standard input, and print its guesses and its time."""

import json
import sys
import time

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import SVC

problem = json.load(sys.stdin)
features = sorted({f for row in problem["Train"] + problem["Test"] for f in row})
column = {feature: i for i, feature in enumerate(features)}


def matrix(rows):
    x = np.zeros((len(rows), len(features)))
    for i, row in enumerate(rows):
        x[i, [column[f] for f in row]] = 1
    return x


def run(train, test):
    p = problem["Params"]
    kernel = {"polynomial": "poly", "radial": "rbf"}.get(p["Kernel"], p["Kernel"])
    svc = SVC(kernel=kernel, C=p["Cost"], gamma=p["Gamma"] or 1, coef0=p["Coef0"], degree=p["Degree"])
    start = time.perf_counter()
    guesses = svc.fit(train, problem["Classes"], problem["Weights"]).predict(test)
    return time.perf_counter() - start, guesses.tolist()


train, test = matrix(problem["Train"]), matrix(problem["Test"])
# libsvm gets the better of its dense and sparse forms.
seconds, guesses = min(run(train, test), run(csr_matrix(train), csr_matrix(test)))
json.dump({"Seconds": seconds, "Guesses": guesses}, sys.stdout)
