package history

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// A sorter puts rows in order of time, and keeps the order of those that tie. Past a budget of
// memory, which counts bytes since statements differ so in length, it keeps sorted runs in a temporary file.
type sorter struct {
	budget int
	count  int
	rows   []row
	size   int
	spill  *os.File
	// ends are the offsets in spill at which the runs end.
	ends []int64
}

const sortBudget = 16 << 20

func (s *sorter) add(r row) error {
	s.count++
	s.rows = append(s.rows, r)
	s.size += r.size()
	if s.size < s.budget {
		return nil
	}
	if err := s.writeRun(); err != nil {
		return fmt.Errorf("sort the history in a temporary file: %w; TMPDIR can name another folder", err)
	}
	return nil
}

func (s *sorter) sortRows() {
	slices.SortStableFunc(s.rows, func(a, b row) int { return a.Time.Compare(b.Time) })
}

func (s *sorter) writeRun() error {
	if s.spill == nil {
		spill, err := os.CreateTemp("", "govlint-history-")
		if err != nil {
			return err
		}
		s.spill = spill
		// A history holds personal data, so the file must not outlive a crash. Windows refuses this until close.
		_ = os.Remove(spill.Name())
	}
	s.sortRows()
	out := bufio.NewWriter(s.spill)
	encoder := gob.NewEncoder(out)
	for i := range s.rows {
		if err := encoder.Encode(&s.rows[i]); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	end, err := s.spill.Seek(0, io.SeekCurrent)
	s.ends = append(s.ends, end)
	s.rows = slices.Delete(s.rows, 0, len(s.rows))
	s.size = 0
	return err
}

// A run is sorted rows, of which head is the first that has not been taken.
type run struct {
	head row
	// next returns io.EOF after the last row.
	next func() (row, error)
}

func (s *sorter) runs() []*run {
	var runs []*run
	var start int64
	for _, end := range s.ends {
		decoder := gob.NewDecoder(io.NewSectionReader(s.spill, start, end-start))
		start = end
		runs = append(runs, &run{next: func() (r row, err error) {
			err = decoder.Decode(&r)
			return r, err
		}})
	}
	s.sortRows()
	return append(runs, &run{next: func() (row, error) {
		if len(s.rows) == 0 {
			return row{}, io.EOF
		}
		first := s.rows[0]
		s.rows = s.rows[1:]
		return first, nil
	}})
}

// each merges the runs.
func (s *sorter) each(use func(row) error) error {
	var open []*run
	for _, r := range s.runs() {
		var err error
		r.head, err = r.next()
		if err == nil {
			open = append(open, r)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
	}
	for len(open) > 0 {
		first := slices.MinFunc(open, func(a, b *run) int { return a.head.Time.Compare(b.head.Time) })
		if err := use(first.head); err != nil {
			return err
		}
		var err error
		first.head, err = first.next()
		if errors.Is(err, io.EOF) {
			open = slices.DeleteFunc(open, func(r *run) bool { return r == first })
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) close() {
	if s.spill != nil {
		s.spill.Close()
		_ = os.Remove(s.spill.Name()) // gone already, except on Windows
	}
}
