package main

type calibrateCmd struct{}
