package daemon

import (
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/ommatid/ommatid/internal/terminal"
)

// NewLogger returns a logger that writes lines for people to standard error.
func NewLogger() *zap.Logger {
	encoding := zap.NewDevelopmentEncoderConfig()
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(encoding), zapcore.Lock(zapcore.AddSync(terminal.Log(os.Stderr))), zap.InfoLevel))
}
