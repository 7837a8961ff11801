package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/render/page"
	"github.com/govlint/govlint/internal/service/store"
)

// A visit is one request for a page. Its exported fields are what every template may use.
type visit struct {
	*site
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
	// status is that of the page to be shown.
	status int
	// environment is the one that the page is about, if its address does not say.
	environment string

	// Steward has no ID until someone is known to be signed in.
	Steward store.Steward
	Title   string
	Notice  notice
}

// A notice stands above a page, and says what an action came to. Tone is pass, warn or fail.
type notice struct{ Tone, Text string }

func (s *site) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	return &visit{site: s, ctx: r.Context(), w: w, r: r, status: http.StatusOK}
}

// Build names the version of the style and the script.
func (v *visit) Build() string { return v.build }

// Field returns a value of the query or the form, trimmed.
func (v *visit) Field(name string) string {
	return strings.TrimSpace(strings.ToValidUTF8(v.r.Form.Get(name), "\uFFFD"))
}

// A link is an entry of a row of tabs.
type link struct {
	Text, URL string
	Current   bool
}

// Sections returns the main menu, which keeps the chosen environment.
func (v *visit) Sections() []link {
	links := []link{{Text: "Inbox", URL: v.inEnvironment("/"), Current: v.status != http.StatusNotFound}}
	for _, name := range []string{"Catalog", "Policies", "Workbench", "Ledger", "Publications", "Credentials"} {
		path := "/" + strings.ToLower(name)
		here := strings.HasPrefix(v.r.URL.Path, path)
		links = append(links, link{name, v.inEnvironment(path), here})
		if here {
			links[0].Current = false
		}
	}
	return links
}

// inEnvironment is address for a page of the environment that this one is about.
func (v *visit) inEnvironment(path string, pairs ...string) string {
	return scope{Environment: cmp.Or(v.environment, v.Field("environment"))}.URL(path, pairs...)
}

// address joins a path and names and values in turn, of which it leaves out the empty.
func address(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// here returns this page's address with some values of its query replaced.
func (v *visit) here(pairs ...string) string {
	var kept []string
	query := v.r.URL.Query()
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	for name := range query {
		kept = append(kept, name, query.Get(name))
	}
	return address(v.r.URL.Path, kept...)
}

// show renders a page. Its template finds the visit in Visit, and its own data in Data.
func show[T any](v *visit, name, title string, data T) error {
	v.Title = title
	body, err := page.Render(name, struct {
		Visit *visit
		Data  T
	}{v, data})
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	_, _ = v.w.Write(body) // a browser that left has no one to tell
	return nil
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// refuse makes the page that follows say why nothing was done.
func (v *visit) refuse(status int, text string) {
	v.status = status
	v.Notice = notice{"fail", text}
}

// refused is refuse for an error that is the steward's to deal with. It returns any other.
func (v *visit) refused(err error, id string) error {
	text := strings.TrimPrefix(err.Error(), "draft "+id+": ")
	switch {
	case errors.Is(err, store.ErrConflict):
		text = strings.TrimSuffix(text, ": "+store.ErrConflict.Error())
		v.status = http.StatusConflict
		v.Notice = notice{"warn", "Nothing was changed: " + text + "."}
	case errors.Is(err, store.ErrInvalid), errors.Is(err, store.ErrExists):
		v.refuse(http.StatusUnprocessableEntity, "Nothing was changed: "+text+".")
	default:
		return err
	}
	return nil
}

func (v *visit) fail(err error) {
	switch {
	case errors.Is(err, store.ErrSignIn): // the account ended while the request ran
		_ = v.askToSignIn()
	case errors.Is(err, store.ErrReadOnly):
		v.trouble(http.StatusForbidden, "An auditor changes nothing", "Your account can read every page. Only a steward can do that.")
	case errors.Is(err, evaluator.ErrAssetNotFound):
		v.trouble(http.StatusNotFound, "Not in the catalog", prose.Sentence(err.Error()))
	case errors.Is(err, store.ErrNotFound):
		v.trouble(http.StatusNotFound, "Nothing is here", "The address may be mistyped, or belong to another workspace.")
	case !errors.Is(v.ctx.Err(), context.Canceled):
		v.log.Error("a page failed", "page", v.r.Pattern, "error", err)
		v.trouble(http.StatusServiceUnavailable, "The server could not do that", "Its log says why. If you were answering a request, open it again to see where it stands.")
	}
}

func (v *visit) trouble(status int, title, text string) {
	v.status = status
	v.Notice = notice{}
	if err := show(v, "trouble", title, text); err != nil {
		http.Error(v.w, title, status)
	}
}

// pageSize is the most rows on one page.
const pageSize = 50

// A pager leads to the rest of a long list.
type pager struct {
	Previous, Next     string
	First, Last, Total int
}

// paginate returns the part of a list that the query's page asks for, or the nearest that there is.
func paginate[T any](v *visit, items []T) ([]T, pager) {
	asked, _ := strconv.Atoi(v.Field("page")) // what is no number means the first
	n := max(1, min(asked, (len(items)+pageSize-1)/pageSize))
	p := pager{First: (n-1)*pageSize + 1, Last: min(n*pageSize, len(items)), Total: len(items)}
	if n > 1 {
		p.Previous = v.here("page", strconv.Itoa(n-1))
	}
	if p.Last < p.Total {
		p.Next = v.here("page", strconv.Itoa(n+1))
	}
	return items[p.First-1 : p.Last], p
}
