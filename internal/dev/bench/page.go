//go:build bench

package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"strconv"
	"time"

	"github.com/govlint/govlint/internal/dev/dbtgen"
	"github.com/govlint/govlint/internal/service/store"
)

// pageRows shows that the steward's ledger page costs the same in a ledger a hundred times as long.
func pageRows(b *bench) {
	const small, large = 10_000, 1_000_000
	short := b.serveLedger(small)
	long := b.serveLedger(large)
	defer short.stop()
	defer long.stop()
	for _, page := range []struct{ what, inShort, inLong string }{
		{"the newest records", "", ""},
		{"halfway back", "before=" + strconv.Itoa(small/2), "before=" + strconv.Itoa(large/2)},
		{"searched by column, role and outcome", "q=customers.email&role=analyst&outcome=fail", "q=customers.email&role=analyst&outcome=fail"},
		{"searched for a record at the far end", "outcome=steward_added", "outcome=steward_added"},
	} {
		times := inTurn(101, long.page(page.inLong), short.page(page.inShort))
		b.compare("The ledger page at 1,000,000 records: "+page.what, times[0].wall, "", rival{"at 10,000 records", times[1].wall})
	}
}

// reportRows shows how the HTML report grows with a dbt project.
func reportRows(b *bench) {
	run := func(models int) func() usage {
		dir := b.folder(nil)
		check(dbtgen.Project(dir, models))
		return process(dir, b.binary, "report")
	}
	times := inTurn(3, run(100), run(1000))
	b.grew("dbt models in `govlint report`: 100 to 1,000", times[0], times[1])
}

// A session is a steward who is signed in to a server.
type session struct {
	*server
	client *http.Client
}

func (b *bench) serveLedger(size int) session {
	const password = "a password for the benchmark"
	database := filepath.Join(b.folder(nil), "state.db")
	db := must(store.Open(context.Background(), store.Config{Database: database}))
	must(db.AddSteward(context.Background(), store.DefaultWorkspace, "steward", password, "bench"))
	check(db.Close())
	first := b.serve(database)
	first.callUntil(time.Now().Add(10 * time.Millisecond))
	first.stop()
	growLedger(database, size)
	s := session{b.serve(database), &http.Client{Jar: must(cookiejar.New(nil))}}
	check(must(s.client.PostForm("http://"+s.address+"/signin", url.Values{"name": {"steward"}, "password": {password}})).Body.Close()) //nolint:bodyclose // closed through must
	return s
}

func (s session) page(query string) func() usage {
	return func() usage {
		start := time.Now()
		response := must(s.client.Get("http://" + s.address + "/ledger?" + query)) //nolint:bodyclose // closed below, through must
		defer response.Body.Close()
		if body := must(io.ReadAll(response.Body)); !bytes.Contains(body, []byte(`href="/ledger/`)) {
			panic("not a page of records: " + string(body))
		}
		return usage{wall: time.Since(start)}
	}
}
