//go:build bench

package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"

	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

const (
	loadTime = 2 * time.Second
	// agentCall joins two tables and reads a masked column, so its answer cites rules.
	agentCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"validate_query_context","arguments":{"sql":` +
		`"SELECT c.email, count(*) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.email"}}}`
)

func serverRows(b *bench) {
	must(sqlite.Fdatasync(true)) // the bare inserts flush as the store does
	b.storeRows("SQLite", filepath.Join(b.folder(nil), "state.db"), "sqlite",
		"file:"+filepath.Join(b.folder(nil), "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if admin := os.Getenv("GOVLINT_TEST_POSTGRES"); admin != "" {
		db := must(sql.Open("pgx", admin))
		name := "govlint_" + strings.ToLower(rand.Text()[:12])
		must(db.Exec("CREATE DATABASE " + name))
		defer func() { must(db.Exec("DROP DATABASE " + name + " WITH (FORCE)")) }()
		address := must(url.Parse(admin))
		address.Path = "/" + name
		b.storeRows("PostgreSQL", address.String(), "pgx", address.String())
	}
}

func (b *bench) storeRows(engine, database, driver, bareSource string) {
	s := b.serve(database)
	defer s.stop()
	bare := must(sql.Open(driver, bareSource))
	defer bare.Close()
	must(bare.Exec("CREATE TABLE bare (body TEXT)"))
	insert := must(bare.Prepare("INSERT INTO bare VALUES ($1)"))
	row := strings.Repeat("x", 1000) // a record's size
	var one, many load
	times := inTurn(5, many.of(s, 32), one.of(s, 1), func() usage {
		start, n := time.Now(), 0
		for ; time.Since(start) < loadTime; n++ {
			must(insert.Exec(row))
		}
		return usage{wall: time.Since(start) / time.Duration(n)}
	})
	b.server = append(b.server,
		many.row(engine, "32 clients", times[0], times[0].memory()),
		one.row("", "one client", times[1], ""),
		line("", "bare inserts, each flushed", perSecond(times[2]), "", "", "", "", ""))
}

func perSecond(u usage) string { return fmt.Sprintf("%.0f", 1/u.wall.Seconds()) }

// ledgerRows shows that a call costs the same in a longer ledger, and that reading all of one grows with it.
func ledgerRows(b *bench) {
	var calls, verify, export [2]usage
	var disk string
	for i, size := range []int{20_000, 200_000} {
		database := filepath.Join(b.folder(nil), "state.db")
		s := b.serve(database)
		new(load).of(s, 1)()
		s.stop()
		growLedger(database, size)
		disk = fmt.Sprintf("%d bytes each on disk", must(os.Stat(database)).Size()/int64(size))
		verify[i] = inTurn(1, process(b.scratch, b.binary, "ledger", "verify", "--database", database))[0]
		export[i] = inTurn(1, process(b.scratch, b.binary, "ledger", "export", "--database", database))[0]
		s = b.serve(database)
		calls[i] = inTurn(1, new(load).of(s, 32))[0]
		s.stop()
	}
	b.grew("ledger, one recorded call: 20,000 to 200,000 records, "+disk, calls[0], calls[1])
	b.grew("`ledger verify`: the same", verify[0], verify[1])
	b.grew("`ledger export`: the same", export[0], export[1])
}

// growLedger repeats the newest record until there are size.
func growLedger(database string, size int) {
	ctx := context.Background()
	db := must(store.Open(ctx, store.Config{Database: database}))
	defer db.Close()
	newest := must(db.Records(ctx, ledger.Filter{Workspace: store.DefaultWorkspace}, 1))[0]
	for left := size - int(newest.Seq); left > 0; left -= 5000 {
		var batch sync.WaitGroup
		for range min(left, 5000) {
			record := newest
			record.ID = store.NewID()
			batch.Go(func() { check(db.RecordCall(ctx, store.DefaultWorkspace, store.ToolCall{}, &record)) })
		}
		batch.Wait()
	}
}

// A server is govlint serve on the shop example, with its usual logging.
type server struct {
	cmd            *exec.Cmd
	address, token string
}

func (b *bench) serve(database string) *server {
	state := []string{"--project", filepath.Join("examples", "shop"), "--database", database}
	token := output(exec.Command(b.binary, append([]string{"token", "create", "--name", "bench", "--role", "analyst", "--rate", "0"}, state...)...))
	s := &server{token: strings.TrimSpace(string(token)), cmd: exec.Command(b.binary, append([]string{"serve", "--listen", "127.0.0.1:0"}, state...)...)}
	log := must(os.CreateTemp(b.scratch, "log"))
	defer log.Close()
	s.cmd.Stderr = log
	check(s.cmd.Start())
	for range 3000 {
		if found := regexp.MustCompile(`"address":"(.*?)"`).FindSubmatch(must(os.ReadFile(log.Name()))); found != nil {
			s.address = string(found[1])
			return s
		}
		time.Sleep(10 * time.Millisecond)
	}
	panic("the server did not start: " + string(must(os.ReadFile(log.Name()))))
}

func (s *server) stop() {
	check(s.cmd.Process.Signal(os.Interrupt))
	check(s.cmd.Wait())
}

func numberAfter(label string, text []byte) float64 {
	return must(strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + label + `\s+(\S+)`).FindSubmatch(text)[1]), 64))
}

// spent returns the server's commits and seconds of CPU so far.
func (s *server) spent() (commits, cpu float64) {
	response := must(http.Get("http://" + s.address + "/metrics")) //nolint:bodyclose // closed below, through must
	defer response.Body.Close()
	metrics := must(io.ReadAll(response.Body))
	return numberAfter("govlint_store_commits_total", metrics), numberAfter("process_cpu_seconds_total", metrics)
}

// A load gathers the calls of several rounds.
type load struct {
	waits        []time.Duration
	commits, cpu float64
}

// of returns a round, whose wall time is that between two answers.
func (l *load) of(s *server, clients int) func() usage {
	return func() usage {
		commitsBefore, cpuBefore := s.spent()
		start := time.Now()
		waits := make([][]time.Duration, clients)
		var all sync.WaitGroup
		for i := range waits {
			all.Go(func() { waits[i] = s.callUntil(start.Add(loadTime)) })
		}
		all.Wait()
		round := slices.Concat(waits...)
		u := usage{wall: time.Since(start) / time.Duration(len(round)), peakMB: numberAfter("VmHWM:", must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))) / 1024}
		commits, cpu := s.spent()
		l.waits = append(l.waits, round...)
		l.commits = l.commits + commits - commitsBefore
		l.cpu = l.cpu + cpu - cpuBefore
		return u
	}
}

// row is the load's line in the server's table. The rate is that of the median round.
func (l *load) row(engine, clients string, round usage, memory string) string {
	slices.Sort(l.waits)
	n := len(l.waits)
	flushes := fmt.Sprintf("%.2f", l.commits/float64(n))
	cpu := time.Duration(l.cpu * float64(time.Second) / float64(n))
	return line(engine, clients, perSecond(round), brief(l.waits[n/2]), brief(l.waits[n*99/100]), flushes, brief(cpu), memory)
}

// callUntil is one client. It writes to a bare connection, since it shares the server's cores.
func (s *server) callUntil(end time.Time) (waits []time.Duration) {
	conn := must(net.Dial("tcp", s.address))
	defer conn.Close()
	request := fmt.Appendf(nil, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		s.address, s.token, len(agentCall), agentCall)
	in := bufio.NewReaderSize(conn, 64<<10)
	for start := time.Now(); start.Before(end); start = time.Now() {
		must(conn.Write(request))
		body := readBody(in)
		if !bytes.Contains(body, []byte(`"validation_id":`)) {
			panic("not a recorded answer: " + string(body))
		}
		waits = append(waits, time.Since(start))
	}
	return waits
}

// readBody reads a response that gives its length. The body is valid until the next read.
func readBody(in *bufio.Reader) []byte {
	length := 0
	for header := must(in.ReadSlice('\n')); len(header) > len("\r\n"); header = must(in.ReadSlice('\n')) {
		if value, ok := bytes.CutPrefix(header, []byte("Content-Length:")); ok {
			length = must(strconv.Atoi(string(bytes.TrimSpace(value))))
		}
	}
	body := must(in.Peek(length))
	must(in.Discard(length))
	return body
}
