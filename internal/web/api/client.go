package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// maxReplyBytes is far above any reply that a Client asks for.
const maxReplyBytes = 1 << 20

// Client reads from a daemon.
type Client struct {
	// Origin is the daemon's scheme, host and port.
	Origin string
	// Token is empty for a daemon on loopback.
	Token string
}

// Refusal is an answer other than the one asked for. Asking again will not help.
type Refusal struct {
	Code int
	Problem
}

func (r *Refusal) Error() string {
	if r.Problem.Error == "" {
		return fmt.Sprintf("the answer was %d %s, which is not an ommatid daemon's", r.Code, http.StatusText(r.Code))
	}
	return r.Problem.Error
}

// Status returns the daemon's state.
func (c *Client) Status(ctx context.Context) (*Status, error) {
	status, err := get[Status](ctx, c, "/status")
	if err == nil && len(status.Estimators) == 0 {
		return nil, &Refusal{Code: http.StatusOK}
	}
	return &status, err
}

// Addresses returns the origins at which the daemon can be reached, likeliest for a phone first.
func (c *Client) Addresses(ctx context.Context) ([]string, error) {
	return get[[]string](ctx, c, "/addresses")
}

func get[Reply Status | []string](ctx context.Context, c *Client, path string) (reply Reply, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Origin+Prefix+path, nil)
	if err != nil {
		return reply, err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return reply, err
	}
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &reply) != nil {
		refusal := &Refusal{Code: response.StatusCode}
		_ = json.Unmarshal(body, &refusal.Problem) // another kind of server states no problem
		return reply, refusal
	}
	return reply, nil
}
