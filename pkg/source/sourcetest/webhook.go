package sourcetest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// PostPush sends the webhook that GitHub would send for a push to a receiver at
// address, which is HOST:PORT. It returns the status of the answer.
func PostPush(t testing.TB, address, repositoryURL, branch, secret string) int {
	t.Helper()
	body := fmt.Sprintf(`{"ref": %q, "repository": {"clone_url": %q}}`, "refs/heads/"+branch, repositoryURL)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address, strings.NewReader(body))
	check(t, err)
	request.Header.Set("X-GitHub-Event", "push")
	request.Header.Set("X-Hub-Signature-256", "sha256="+Sign(body, secret))
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	check(t, response.Body.Close())
	return response.StatusCode
}

// Sign returns a body's HMAC-SHA256, in hexadecimal.
func Sign(body, secret string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return hex.EncodeToString(mac.Sum(nil))
}
