package main

type dotsCmd struct{}
