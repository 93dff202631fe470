package main

type evalRulesCmd struct{}
