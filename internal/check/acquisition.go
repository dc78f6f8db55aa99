package check

import (
	"fmt"
	"strings"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/stats"
)

func (s *survey) judgeChips() Result {
	var troubles, remedies, unproven []string
	for i, chip := range s.config.Chips {
		for fault := range daq.Fault(daq.FaultKinds) {
			if n := s.faults[i][fault]; n > 0 && fault != daq.Healthy && fault != daq.SlowBus {
				troubles = append(troubles, fmt.Sprintf("%s (%s on %s) was %v in %d of %d frames", chip.Name, chip.Type, chip.Bus, fault, n, s.frames()))
				remedies = append(remedies, chip.Name+": "+fault.Remedy())
			}
		}
		if chip.Type == config.AD7606 || chip.Type == config.ADS7138 {
			unproven = append(unproven, chip.Name)
		}
	}
	switch {
	case len(troubles) > 0:
		return found("%s", strings.Join(troubles, "; ")).fail(strings.Join(remedies, "; "))
	case len(unproven) > 0:
		return found("all %d answer without a fault; %s cannot give an identity", len(s.config.Chips), strings.Join(unproven, ", "))
	}
	return found("all %d give the right identity, and answer without a fault", len(s.config.Chips))
}

func (s *survey) judgeBus() Result {
	const (
		tight      = 0.85 // of the frame
		quickenBus = "raise speed_hz, or lower rate_hz or oversampling"
	)
	schedule := s.config.Schedule()
	scanUs, frameUs := daq.Microseconds(schedule.Waiting)+stats.Quantile(0.5, s.busTime), daq.Microseconds(s.config.Period())
	result := found("a scan takes %.0f us of the frame's %.0f (planned: %.0f)", scanUs, frameUs, daq.Microseconds(schedule.Length))
	var slow []string
	for i, chip := range s.config.Chips {
		if s.faults[i][daq.SlowBus] > 0 {
			slow = append(slow, chip.Name)
		}
	}
	switch {
	case len(slow) > 0:
		return found("%s; transfers were slow on %s", result.Detail, strings.Join(slow, ", ")).fail(daq.SlowBus.Remedy())
	case scanUs > frameUs:
		return result.fail(quickenBus)
	case scanUs > tight*frameUs:
		return result.warn(quickenBus)
	}
	return result
}

// judgeTiming never fails a simulated rig, whose host need not be the rig's own.
func (s *survey) judgeTiming() Result {
	const (
		someLoss, muchLoss = 0.001, 0.01 // of the frames
		someJitter         = 0.1         // of the period
		quieten            = "stop other work, set the CPU governor to performance, and see docs/hardware.md for the board's settings"
	)
	missed, p99 := s.expected-s.frames(), stats.Quantile(0.99, s.lateness)
	result := found("%d of %d frames missed; lateness %.0f us at the median, %.0f at p99, %.0f at worst",
		missed, s.expected, stats.Quantile(0.5, s.lateness), p99, stats.Quantile(1, s.lateness))
	remedy := quieten
	if s.priority != nil {
		result.Detail += fmt.Sprintf("; not real-time (%v)", s.priority)
		remedy = "run with the service's limits (rtprio 80, memlock unlimited), or with sudo"
	}
	switch loss := float64(missed) / float64(s.expected); {
	case loss > muchLoss && !s.simulated:
		return result.fail(remedy)
	case loss > someLoss, p99 > someJitter*daq.Microseconds(s.config.Period()), s.priority != nil:
		return result.warn(remedy)
	}
	return result
}
