package main

type infoCmd struct{}
