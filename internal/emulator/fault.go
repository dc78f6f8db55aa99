package emulator

import "time"

// Trouble is a way in which hardware fails.
type Trouble uint8

// The troubles that a board can have.
const (
	StuckHigh Trouble = 1 << iota // unplugged, with the data line pulled up; it returns as from power-up
	StuckLow                      // the same, pulled down
	BrownOut                      // the chip resets itself, once
	BitErrors                     // a bit of every reply is flipped
	Frozen                        // the chip stops converting
	NoAck                         // transfers fail
	HalfSpeed                     // the bus clock is halved
	// ColdStart goes with being unplugged: a chip that may need RESET after power-up then does.
	ColdStart

	unplugged = StuckHigh | StuckLow
)

// Fault is a trouble of one chip, for a time.
type Fault struct {
	Trouble Trouble
	Chip    *Socket
	// At counts from the call of StartFaults. A fault with neither At nor For is
	// there from power-up; one without For never ends.
	At, For time.Duration
}

// Inject schedules a fault.
func (b *Board) Inject(f Fault) { b.faults = append(b.faults, f) }

// StartFaults sets the time from which faults are scheduled.
func (b *Board) StartFaults() { b.faultsFrom = b.Now() }

// Socket is the place of one chip on a board.
type Socket struct {
	board   *Board
	name    string
	powerUp func(now time.Duration)
	// sleep is set for a chip that may need RESET after power-up, and makes it so.
	sleep   func()
	trouble Trouble
}

func (s *Socket) String() string { return s.name }

// update applies the faults that are due.
func (s *Socket) update(now time.Duration) {
	b := s.board
	s.trouble = 0
	for i := range b.faults {
		f := &b.faults[i]
		elapsed := now - b.faultsFrom - f.At
		fromPowerUp := f.At == 0 && f.For == 0 && f.Trouble != BrownOut
		switch {
		case f.Chip != s, !fromPowerUp && (now < b.faultsFrom || elapsed < 0):
		case f.Trouble != BrownOut && (f.For == 0 || elapsed < f.For):
			s.trouble |= f.Trouble
		default: // it is over
			if f.Trouble&(unplugged|BrownOut) != 0 {
				s.powerUp(now)
			}
			if f.Trouble&ColdStart != 0 && s.sleep != nil {
				s.sleep()
			}
			f.Chip = nil
		}
	}
}

// spend accounts for a transfer.
func (s *Socket) spend(wire time.Duration) {
	if s.trouble&HalfSpeed != 0 {
		wire *= 2
	}
	s.board.busTime += wire + systemCallTime
	s.board.backlog += wire + systemCallTime
}
