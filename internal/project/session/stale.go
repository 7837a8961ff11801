package session

// IsStale reports whether Refresh would find a change on the disk. It keeps no update waiting.
func (s *Session) IsStale() bool {
	_, changed := s.Snapshot().files.refreshed()
	return changed.layout || len(changed.contents) > 0
}
