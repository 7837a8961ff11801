package python

import (
	"path"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/frontend/template"
)

// A path is kept as a string. rootFolder starts one that is known to be in the project.
const rootFolder = "/\x00/"

func joinPath(parts []value, at place) *str {
	return join(written("/", at), newList(parts...), at)
}

func parentOf(s *str) *str {
	return concat(s, written("/..", s.start()))
}

// pathFunction calls one of os.path's or pathlib's. It returns nil for any other.
func (e *evaluator) pathFunction(owner, name string, args arguments) value {
	first := args.get(0, "")
	if first == nil {
		return nil
	}
	switch owner + "." + name {
	case "pathlib.Path", "pathlib.PurePath", "os.path.join":
		return joinPath(args.positional, args.at)
	case "os.path.abspath", "os.path.realpath", "os.path.normpath", "os.fspath":
		return first
	case "os.path.dirname":
		return parentOf(toText(first, args.at))
	case "io.open", "codecs.open", "aiofiles.open":
		return &openFile{name: toText(first, args.at)}
	case "glob.glob", "glob.iglob":
		return openList(replace(toText(first, args.at), "*", &unknown{}))
	case "pkgutil.get_data", "importlib.resources.read_text":
		return e.readFile(toText(args.get(1, "resource"), args.at), args.at)
	}
	return nil
}

func pathAttribute(s *str, name string) value {
	switch name {
	case "value", "text": // of an enumeration's member, and of SQLAlchemy's text
		return s
	case "parent":
		return parentOf(s)
	case "parents":
		const most = 8
		parents := &list{}
		for range most {
			s = parentOf(s)
			parents.extend(newList(s), nil)
		}
		return parents
	}
	return &unknown{path: name}
}

// pathMethod returns nil for a method that a path lacks.
func (e *evaluator) pathMethod(s *str, name string, args arguments) value {
	switch name {
	case "resolve", "absolute", "as_posix", "expanduser":
		return s
	case "joinpath":
		return joinPath(append([]value{s}, args.positional...), args.at)
	case "with_name":
		return joinPath([]value{parentOf(s), args.get(0, "name")}, args.at)
	case "with_suffix":
		return concat(replace(s, ".py", newStr()), toText(args.get(0, "suffix"), args.at))
	case "glob", "rglob":
		return openList(joinPath([]value{s, replace(toText(args.get(0, "pattern"), args.at), "*", &unknown{})}, args.at))
	case "open":
		return &openFile{name: s}
	case "read_text", "read_bytes":
		return e.readFile(s, args.at)
	}
	return nil
}

func (e *evaluator) fileMethod(f *openFile, name string, args arguments) value {
	switch name {
	case "read":
		return e.readFile(f.name, args.at)
	case "readlines":
		return openList(e.readFile(f.name, args.at))
	}
	return &unknown{}
}

// readFile returns the text of the files of SQL that a name may stand for, or a hole.
func (e *evaluator) readFile(name *str, at place) *str {
	names, whole := name.variants(e.guards)
	var texts []value
	for _, one := range names {
		files := e.findFiles(one.sample(), at.module)
		whole = whole && len(files) > 0
		for _, file := range files {
			texts = append(texts, newStr(piece{text: file.text, at: place{file, source.Span{End: len(file.text)}}, verbatim: true}))
		}
	}
	if !whole {
		texts = append(texts, holeAt(at, false))
	}
	return toText(anyOf(texts...), at)
}

// findFiles returns the files of SQL that a name with holes may stand for, in the code of a module.
func (e *evaluator) findFiles(name string, from *module) []*module {
	p := e.run.program
	name = strings.ReplaceAll(strings.ReplaceAll(name, hole.Value, hole.Unknown), `\`, "/")
	inProject, isRooted := strings.CutPrefix(name, rootFolder)
	name = path.Clean(inProject)
	if !(template.Frontend{}).Claims(name) {
		return nil
	}
	if isRooted && !hole.In(name) {
		return p.sqlFile(template.ReadIn(p.project.Files, name))
	}
	if !hole.In(name) {
		for _, near := range []*module{from, e.root.start.module} {
			if file := template.Find(p.project.Files, near.file.Path, name); file != nil {
				return p.sqlFile(file)
			}
		}
	}
	// Where the program runs, and so where the name starts, is not known: its longest ending that fits is taken.
	for ending := name; ending != ""; _, ending, _ = strings.Cut(ending, "/") {
		isBare := !strings.Contains(ending, "/")
		if isBare && strings.HasPrefix(ending, hole.Unknown) {
			break // it could be any file
		}
		found, searched := e.run.searches[ending]
		if !searched {
			found = p.sqlFilesLike(ending)
			e.run.searches[ending] = found
		}
		if len(found) == 1 || len(found) > 0 && !isBare && !strings.HasPrefix(ending, hole.Unknown) {
			return found
		}
	}
	return nil
}
