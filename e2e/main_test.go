// Package e2e tests the product through its real binary.
package e2e

import (
	"flag"
	"runtime"
	"strconv"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
)

func TestMain(m *testing.M) {
	// Most of these tests wait on a daemon that runs in real time, so they can outnumber the cores.
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	clitest.Main(m)
}
