package store

import (
	"context"
	"time"
)

// A Basis is the revision of a draft and the publication that a report, a proposal or an approval
// was made for. When either of them changes, what was made for them is stale.
type Basis struct {
	Revision    int    `json:"revision"`
	Publication string `json:"publication"`
}

// A Report is the stored outcome of a draft's tests or of its dry run.
type Report struct {
	ID    string
	Draft string
	Basis
	Passed bool
	// Body is JSON.
	Body      string
	CreatedAt time.Time
}

// keptReports is how many of a draft's latest reports stay readable.
const keptReports = 100

const reportColumns = "id, draft, revision, publication, passed, body, created_at"

func scanReport(row scanner) (Report, error) {
	var report Report
	err := row.Scan(&report.ID, &report.Draft, &report.Revision, &report.Publication,
		&report.Passed, &report.Body, (*millis)(&report.CreatedAt))
	return report, err
}

// AddReport stores a report, and deletes the draft's oldest ones.
func (tx *Tx) AddReport(ctx context.Context, report Report) error {
	const insert = "INSERT INTO draft_reports (" + reportColumns + `, number)
		VALUES ($1, $2, $3, $4, $5, $6, $7, (SELECT coalesce(max(number), 0) + 1 FROM draft_reports WHERE draft = $2))
		RETURNING number`
	row := tx.row(ctx, insert, report.ID, report.Draft, report.Revision, report.Publication,
		report.Passed, report.Body, millis(report.CreatedAt))
	var number int64
	if err := row.Scan(&number); err != nil {
		return err
	}
	return tx.exec(ctx, "DELETE FROM draft_reports WHERE draft = $1 AND number <= $2", report.Draft, number-keptReports)
}

// Report returns a report of any workspace. The caller must check who may see its draft.
func (r *Reader) Report(ctx context.Context, id string) (Report, error) {
	report, err := scanReport(r.row(ctx, "SELECT "+reportColumns+" FROM draft_reports WHERE id = $1", fold(id)))
	return report, notFoundIfNoRows(err, "report", id)
}

// LatestReport returns a draft's last report, without its Body.
func (r *Reader) LatestReport(ctx context.Context, draft string) (Report, error) {
	const query = `SELECT id, draft, revision, publication, passed, '', created_at FROM draft_reports
		WHERE draft = $1 ORDER BY number DESC LIMIT 1`
	report, err := scanReport(r.row(ctx, query, draft))
	return report, notFoundIfNoRows(err, "a report of draft", draft)
}
