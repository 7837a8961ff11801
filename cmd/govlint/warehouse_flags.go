package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/service/client"
	"github.com/govlint/govlint/internal/service/store"
	runner "github.com/govlint/govlint/internal/warehouse/run"
	"github.com/govlint/govlint/mcp"
)

// warehouseFlags say where run_query runs, and within which limits.
type warehouseFlags struct{ mcp.Warehouse }

func (f *warehouseFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.URL, "warehouse", "", "the postgres:// or mysql:// `URL` that run_query reads from (default: $"+client.WarehouseVariable+")")
	flags.DurationVar(&f.Timeout, "query-timeout", runner.DefaultTimeout, "the `time` after which a query is stopped")
	flags.IntVar(&f.MaxRows, "max-rows", runner.DefaultRows, "the most `rows` that one query returns")
	flags.IntVar(&f.MaxBytes, "max-bytes", runner.DefaultBytes, "the most `bytes` of rows that one query returns")
	flags.IntVar(&f.MaxQueries, "max-queries", runner.DefaultQueries, "the `number` of queries that may run at once")
}

// addPlace adds the flags that only a server has.
func (f *warehouseFlags) addPlace(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Workspace, "warehouse-workspace", store.DefaultWorkspace, "the `name` of the one workspace that may use the warehouse")
	cmd.Flags().StringVar(&f.Environment, "warehouse-environment", store.DefaultEnvironment, "the `name` of the one environment that may use the warehouse")
}

func (f *warehouseFlags) options() mcp.Warehouse {
	options := f.Warehouse
	variable := os.Getenv(client.WarehouseVariable)
	if !strings.HasPrefix(variable, "${") { // some clients leave a reference to an unset variable as it is
		options.URL = cmp.Or(options.URL, variable)
	}
	return options
}
