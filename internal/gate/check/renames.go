package check

import (
	"cmp"

	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project/locate"
)

// maxRenamePairs bounds the comparisons of files that were both renamed and edited.
const maxRenamePairs = 250_000

// A signature is what is compared of a file: its digest, and each pair of neighbouring words.
type signature struct {
	file   *report.File
	digest string
	pairs  map[[2]string]bool
}

func signatureOf(ws *locate.Workspace, file *report.File) signature {
	text, _ := ws.Read(file.Path) // one that cannot be read is like no other
	words := baseline.Words(text)
	l := signature{file: file, digest: baseline.Digest(words), pairs: map[[2]string]bool{}}
	for i := 1; i < len(words); i++ {
		l.pairs[[2]string{words[i-1], words[i]}] = true
	}
	return l
}

// similarity returns how much of the larger of two files is in the other, from 0 to 1.
func (l signature) similarity(other signature) float64 {
	common := 0
	for pair := range l.pairs {
		if other.pairs[pair] {
			common++
		}
	}
	return float64(common) / float64(max(len(l.pairs), len(other.pairs), 1))
}

// followRenames pairs each new file with one that is gone and had the same words, or at least two thirds of them.
func (d *differ) followRenames(base, head *locate.Workspace) {
	byDigest := map[string][]*report.File{}
	var gone, edited []signature
	for i := range d.then.files {
		if old := &d.then.files[i]; d.changed[old.Path] && !head.Has(old.Path) {
			was := signatureOf(base, old)
			gone = append(gone, was)
			byDigest[was.digest] = append(byDigest[was.digest], old)
		}
	}
	taken := map[*report.File]bool{}
	pair := func(file, old *report.File) {
		taken[old] = true
		d.old[nodeOf(file)] = old
		d.renamed[nodeOf(old)] = nodeOf(file)
	}
	for i := range d.now.files {
		file := &d.now.files[i]
		if len(gone) == 0 || d.old[nodeOf(file)] != nil {
			continue
		}
		is := signatureOf(head, file)
		if same := byDigest[is.digest]; len(same) > 0 && len(is.pairs) > 0 {
			pair(file, same[0])
			byDigest[is.digest] = same[1:]
		} else {
			edited = append(edited, is)
		}
	}
	if len(edited)*(len(gone)-len(taken)) > maxRenamePairs {
		return // their statements are still known one by one
	}
	for _, is := range edited {
		var best *report.File
		bestShare := 2.0 / 3
		for _, was := range gone {
			if taken[was.file] {
				continue
			}
			if share := is.similarity(was); share >= bestShare {
				best = was.file
				bestShare = share
			}
		}
		if best != nil {
			pair(is.file, best)
		}
	}
}

// nodeOf returns what a file is called in keys.
func nodeOf(file *report.File) string { return cmp.Or(file.Node, file.Path) }
