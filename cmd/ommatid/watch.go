package main

type watchCmd struct{}
