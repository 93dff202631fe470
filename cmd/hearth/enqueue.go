package main

type enqueueCmd struct{}
