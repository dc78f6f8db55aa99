package access

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// TokenParameter carries the token in a URL.
const TokenParameter = "token"

// The reasons for a refusal.
var (
	ErrHost      = errors.New("this daemon listens on loopback, and answers only to localhost or a loopback address")
	ErrCrossSite = errors.New("another site's page may not use this daemon")
	ErrToken     = errors.New("this daemon needs its access token: scan the QR code that `ommatid watch --qr` shows on the rig, or send the token as a bearer token")
)

// Guard checks the requests to one listener.
type Guard struct {
	// Token is empty for a listener on loopback.
	Token string
	// Port keeps the cookies of a host's daemons apart.
	Port int
}

// CheckSite refuses what a browser sends on behalf of another site.
func (g Guard) CheckSite(r *http.Request) error {
	// A site that points its own name at 127.0.0.1 is its own origin, and shows only in Host.
	if g.Token == "" && !IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return ErrHost
	}
	if r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document" {
		return nil // a link was followed, and the site it was on learns nothing
	}
	// CrossOriginProtection lets every read pass, so it is asked as if about a write.
	if new(http.CrossOriginProtection).Check(&http.Request{Method: http.MethodPost, Host: r.Host, URL: r.URL, Header: r.Header}) != nil {
		return ErrCrossSite
	}
	return nil
}

// CheckToken refuses a request that needs the token and has it in no header, URL or cookie.
func (g Guard) CheckToken(r *http.Request) error {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if g.Token == "" || strings.EqualFold(scheme, "Bearer") && g.matches(bearer) || g.matches(r.URL.Query().Get(TokenParameter)) {
		return nil
	}
	if cookie, err := r.Cookie(g.cookieName()); err == nil && g.matches(cookie.Value) {
		return nil
	}
	return ErrToken
}

// Cookie lets a browser in from now on. It is Lax, as a scanner app's link may count as another site's.
func (g Guard) Cookie() *http.Cookie {
	const yearS = 365 * 24 * 60 * 60
	return &http.Cookie{Name: g.cookieName(), Value: g.Token, Path: "/", MaxAge: yearS, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

func (g Guard) cookieName() string { return "ommatid_" + strconv.Itoa(g.Port) }

func (g Guard) matches(token string) bool {
	return subtle.ConstantTimeCompare([]byte(token), []byte(g.Token)) == 1
}
