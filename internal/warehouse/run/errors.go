package run

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"syscall"
)

// The errors that need no more detail.
var (
	ErrTimeout   = errors.New("the query took too long, and was stopped")
	ErrBusy      = errors.New("too many queries are running")
	ErrSuperuser = errors.New("the warehouse's login is a superuser, or can become one or read the server's files; " +
		"give govlint a login that may only SELECT")
)

// Unavailable means that the database could not be reached, or would not let the login in.
type Unavailable struct {
	// Reason is a clause that names no host, user or database.
	Reason string
}

func (e *Unavailable) Error() string { return "the warehouse is not available: " + e.Reason }

const (
	loginRefused = "it refused the login"
	noDatabase   = "it has no database of that name, or the login may not use it"
	notAccepting = "it is not accepting connections"
)

// unreachable words an error of the network. The error's own text is not used, since it holds the address.
func unreachable(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return &Unavailable{errno.Error()}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return &Unavailable{"its host name was not found"}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Unavailable{"its certificate is not trusted"}
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() || errors.Is(err, context.DeadlineExceeded) {
		return &Unavailable{"it did not answer in time"}
	}
	return &Unavailable{"the connection failed or was lost"}
}

// A Failure is the engine's refusal of a query.
type Failure struct {
	// State is the SQLSTATE.
	State string
	// Reason is the engine's own message only where that cannot depend on any row.
	Reason string
}

func (e *Failure) Error() string { return e.Reason + " (SQLSTATE " + e.State + ")" }

// stateMeanings has the SQLSTATEs, and their classes, that a query may end in once it reads rows.
var stateMeanings = map[string]string{
	"21000": "a subquery gave more than one row",
	"22003": "a number is out of range",
	"22007": "a value is not a valid date or time",
	"22008": "a date or a time is out of range",
	"22012": "division by zero",
	"2201B": "a regular expression is not valid",
	"22P02": "a value could not be converted to another type",
	"22":    "a value does not fit the operation on it",
	"25006": "the query tried to write, and the connection is read-only",
	"0A":    "the database does not support a part of the query",
	"40":    "the query conflicted with another session; try again",
	"42501": notGranted,
	"42":    "the query does not fit the database's tables, types or functions",
	"53":    "the database ran out of memory or space",
	"54":    "the query is past one of the database's limits",
}

const notGranted = "govlint's login has not been granted a table, a column or a function that the query needs"

// withheld describes a failure by its SQLSTATE alone, since the engine's message may quote a hidden value.
func withheld(state string) *Failure {
	for _, key := range []string{state, state[:min(2, len(state))]} {
		if meaning, ok := stateMeanings[key]; ok {
			return &Failure{state, meaning}
		}
	}
	return &Failure{state, "the query failed; the database's message is withheld, since it may quote a hidden value"}
}
