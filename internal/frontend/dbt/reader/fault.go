package reader

import (
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/rule"
)

func newFault(id rule.ID, message, help string, at source.Range) *frontend.Fault {
	return &frontend.Fault{Rule: id, Message: message, Help: help, At: at}
}
