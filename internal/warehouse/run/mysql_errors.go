package run

import (
	"context"
	"errors"
	"slices"

	"github.com/go-sql-driver/mysql"
)

// MySQL's error numbers, by what govlint makes of them.
var (
	// mysqlQuotable are raised while names are resolved, and their messages hold only parts of the statement.
	mysqlQuotable = []uint16{
		1052, 1054, 1055, 1056, 1060, 1064, 1066, 1111, 1140, 1191, 1221, 1222, 1235, 1241, 1247, 1248, 1250, 1253, 1267, 1270, 1271,
		1353, 1582, 1583, 3028, 3029, 3065, 3066, 3573, 3574, 3575, 3576, 3577, 3579, 3593, 3594,
	}
	mysqlNotGranted = []uint16{1044, 1142, 1143, 1227}
	mysqlNoFunction = []uint16{1305, 1370, 1630}
	mysqlTimeouts   = []uint16{1969, 3024}
)

const (
	mysqlDatabaseDenied = 1044
	mysqlLoginDenied    = 1045
	mysqlNoDatabase     = 1049
	mysqlShuttingDown   = 1053
)

func mysqlConnectionError(err error) error {
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	switch {
	case errors.Is(err, ErrSuperuser):
		return ErrSuperuser
	case !refused:
		return unreachable(err)
	case refusal.Number == mysqlLoginDenied:
		return &Unavailable{loginRefused}
	case refusal.Number == mysqlDatabaseDenied || refusal.Number == mysqlNoDatabase:
		return &Unavailable{noDatabase}
	}
	return &Unavailable{notAccepting}
}

// mysqlError words the failure of a statement.
func mysqlError(ctx context.Context, err error) error {
	failure, failed := errors.AsType[*mysql.MySQLError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !failed:
		return unreachable(err)
	case failure.Number == mysqlShuttingDown:
		return &Unavailable{notAccepting}
	case slices.Contains(mysqlTimeouts, failure.Number):
		return ErrTimeout
	}
	state := string(failure.SQLState[:])
	switch {
	case slices.Contains(mysqlQuotable, failure.Number):
		return &Failure{state, failure.Message}
	case slices.Contains(mysqlNotGranted, failure.Number):
		return &Failure{state, notGranted}
	case slices.Contains(mysqlNoFunction, failure.Number):
		return &Failure{state, "the query calls a function that MySQL lacks, or that govlint's login may not call"}
	}
	return withheld(state)
}
