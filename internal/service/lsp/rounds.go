package lsp

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/project/session"
)

// For an editor that does not watch the disk, the server looks at it when idle:
// every second, or so seldom that looking takes a hundredth of the time.
const (
	pollInterval = time.Second
	pollShare    = 100
)

// requestRound asks for new diagnostics. The caller holds s.mu.
func (s *server) requestRound() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// restartRound also cancels the diagnostics that are under way.
func (s *server) restartRound() {
	s.stopRound()
	s.requestRound()
}

// runRounds works out the diagnostics after each change, until ctx ends.
func (s *server) runRounds(ctx context.Context) {
	var shown diagnostics
	idle := pollInterval
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(idle):
			start := time.Now()
			s.poll()
			idle = max(pollInterval, pollShare*time.Since(start))
		case <-s.wake:
			shown = s.runRound(ctx, shown)
		}
	}
}

func (s *server) poll() {
	s.mu.Lock()
	canWatch := s.canWatch
	s.mu.Unlock()
	if canWatch || !slices.ContainsFunc(s.sessions(), (*session.Session).IsStale) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteDiskChange()
}

// runRound returns the diagnostics that the editor has afterwards.
func (s *server) runRound(ctx context.Context, shown diagnostics) diagnostics {
	round, stop := context.WithCancel(ctx)
	defer stop()
	s.refresh()
	s.mu.Lock()
	s.stopRound = stop
	views := s.views()
	s.mu.Unlock()

	found := diagnostics{}
	for _, v := range views {
		found.merge(v.diagnose(round))
	}
	if round.Err() != nil { // there has been another edit, and these are stale
		return shown
	}
	s.publish(ctx, views, shown, found)
	return found
}

// refresh reads the disk again, if it has changed.
func (s *server) refresh() {
	s.mu.Lock()
	changed := s.diskChanged
	s.diskChanged = false
	if changed {
		clear(s.folders) // a new govlint.yaml moves files to another project
	}
	s.mu.Unlock()
	if changed {
		for _, open := range s.sessions() {
			open.Refresh()
		}
	}
}

// publish sends the diagnostics of each open buffer, and before them those of any other file if they have changed.
func (s *server) publish(ctx context.Context, views []*view, shown, found diagnostics) {
	versions := map[uri.URI]int32{}
	for _, v := range views {
		for _, doc := range v.own {
			for _, b := range doc.buffers {
				versions[b.uri] = b.version
			}
		}
	}
	send := func(id uri.URI, version protocol.Optional[int32]) {
		params := &protocol.PublishDiagnosticsParams{URI: id, Version: version, Diagnostics: append([]protocol.Diagnostic{}, found[id]...)}
		s.notify(ctx, protocol.MethodTextDocumentPublishDiagnostics, params)
	}
	all := slices.AppendSeq(slices.Collect(maps.Keys(shown)), maps.Keys(found))
	slices.Sort(all)
	for _, id := range slices.Compact(all) {
		if _, isOpen := versions[id]; !isOpen && !reflect.DeepEqual(shown[id], found[id]) {
			send(id, protocol.Optional[int32]{})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(versions)) {
		send(id, protocol.NewOptional(versions[id]))
	}
}
