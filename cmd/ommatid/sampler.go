package main

import "github.com/ommatid/ommatid/internal/sampler"

type samplerCmd struct{}

func (samplerCmd) Run() error { return sampler.Main() }
