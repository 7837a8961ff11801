package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/govlint/govlint/mcp"
)

// An analyst's agent asks whether it may run a query.
func ExampleServeStdio() {
	state, err := os.MkdirTemp("", "govlint")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(state)

	in := strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": ` +
		`{"name": "validate_query_context", "arguments": {"sql": "SELECT email FROM customers"}}}`)
	var out bytes.Buffer
	opts := mcp.Options{Project: "../examples/shop", Database: filepath.Join(state, "state.db")}
	if err := mcp.ServeStdio(context.Background(), in, &out, "analyst", opts); err != nil {
		log.Print(err)
	}

	var reply struct {
		Result struct {
			StructuredContent struct {
				Verdict  string
				Findings []struct{ Decision string }
			}
		}
	}
	if err := json.Unmarshal(out.Bytes(), &reply); err != nil {
		log.Print(err)
	}
	answer := reply.Result.StructuredContent
	fmt.Println(answer.Verdict, answer.Findings[0].Decision)
	// Output: fail mask_full
}
