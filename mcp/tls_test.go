package mcp_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
)

func TestTLS(t *testing.T) {
	// httptest has a certificate for loopback, and a client that trusts it.
	donor := httptest.NewTLSServer(http.NotFoundHandler())
	defer donor.Close()
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		mcptest.Check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	server := mcptest.Spawn(t, estate(t), mcptest.SQLite(t), "--allow-host", "example.com", "--tls-cert", write("CERTIFICATE", donor.Certificate().Raw),
		"--tls-key", write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey))))
	equal(t, "scheme", strings.HasPrefix(server.URL, "https://"), true)
	for host, want := range map[string]int{"EXAMPLE.com:443": 200, "example.org": 403} {
		request := must(http.NewRequest(http.MethodPost, server.URL+"/mcp", strings.NewReader(ping)))
		request.Host, request.Header = host, http.Header{"Authorization": {"Bearer " + server.Agent(analyst).Token}, "Content-Type": {"application/json"}}
		response, err := donor.Client().Do(request)
		mcptest.Check(t, err)
		mcptest.Check(t, response.Body.Close())
		equal(t, host, response.StatusCode, want)
	}
}
