apiVersion: v2
name: hearth
description: Turns a fleet's household event logs into daily routines, every night.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
