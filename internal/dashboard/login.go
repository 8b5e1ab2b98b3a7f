package dashboard

import (
	"cmp"
	"context"
	"crypto/rand"
	"math"
	"net/http"
	"os"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// The kinds of secret, and how long each lasts. Only their digests are stored.
const (
	link       = "link"
	linkLife   = 5 * time.Minute
	cookie     = "cookie"
	cookieLife = 7 * 24 * time.Hour
)

// announce records that this process serves the dashboard, and forgets those that have ended.
func announce(ctx context.Context, db *state.DB, address string) error {
	self := proc.Identify(os.Getpid())
	return db.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		known, err := tx.Dashboards(ctx)
		for _, other := range known {
			if !proc.Alive(other.Process) {
				err = cmp.Or(err, tx.DropDashboard(ctx, other.Address))
			}
		}
		return cmp.Or(err, tx.PutDashboard(ctx, address, self))
	})
}

// Find returns the address of the newest running dashboard, or nothing if there is none.
func Find(ctx context.Context, db *state.DB) (string, error) {
	known, err := db.Dashboards(ctx)
	for _, server := range known {
		if proc.Alive(server.Process) {
			return server.Address, err
		}
	}
	return "", err
}

// Link returns a URL that logs one browser in. No route gives one out: it takes
// write access to gaffer's home, which no token has.
func Link(ctx context.Context, db *state.DB, address string) (string, error) {
	secret := rand.Text()
	return "http://" + address + "/dashboard/login?code=" + secret, db.Write(ctx, person, func(tx *state.Tx) error {
		return cmp.Or(tx.DropExpiredLogins(ctx, tx.Now), tx.AddLogin(ctx, state.Digest(secret), link, tx.Now.Add(linkLife)))
	})
}

func (d dashboard) logIn(w http.ResponseWriter, r *http.Request) {
	ctx, secret, room := r.Context(), rand.Text(), newRoom(r)
	var used int64
	err := d.DB.Write(ctx, person, func(tx *state.Tx) (err error) {
		if used, err = tx.UseLogin(ctx, state.Digest(r.URL.Query().Get("code")), link, tx.Now); used == 0 {
			return err
		}
		return tx.AddLogin(ctx, state.Digest(room+secret), cookie, tx.Now.Add(cookieLife))
	})
	switch {
	case err != nil:
		fail(w, err)
	case used == 0:
		lockOut(w, "That link has been used, or is too old.")
	default:
		http.SetCookie(w, &http.Cookie{
			Name: d.cookie, Value: secret, Path: room + "/", MaxAge: int(cookieLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteStrictMode,
		})
		http.Redirect(w, r, room+"/", http.StatusSeeOther)
	}
}

// logOut ends every login. A browser has one for each link that it opened, and shows a page only one of them.
func (d dashboard) logOut(r *http.Request) (string, error) {
	return "You are logged out.", d.DB.Write(r.Context(), person, func(tx *state.Tx) error {
		return tx.DropExpiredLogins(r.Context(), state.Time(math.MaxInt64))
	})
}

// presented returns the digest of the login that a request claims to have.
func (d dashboard) presented(r *http.Request) string {
	if c, err := r.Cookie(d.cookie); err == nil {
		return state.Digest(roomOf(r) + c.Value)
	}
	return ""
}

func (d dashboard) admits(r *http.Request) (bool, error) {
	n, err := d.DB.CountLogins(r.Context(), d.presented(r), cookie, state.Now())
	return n > 0, err
}

func (d dashboard) loggedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch admitted, err := d.admits(r); {
		case err != nil:
			fail(w, err)
		case !admitted:
			lockOut(w, "This browser is not logged in.")
		default:
			next.ServeHTTP(inRoom{w, roomOf(r)}, r)
		}
	})
}

func lockOut(w http.ResponseWriter, why string) {
	page{Template: "login", Title: "Log in", Body: why}.write(w, http.StatusUnauthorized)
}
