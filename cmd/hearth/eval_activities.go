package main

type evalActivitiesCmd struct{}
