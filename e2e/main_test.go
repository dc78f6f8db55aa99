// Package e2e tests the product through its real binary.
package e2e

import (
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }
