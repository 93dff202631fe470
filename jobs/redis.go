package jobs

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
)

// RedisOptions say how to reach Redis. With no URL the queue is embedded in the process.
type RedisOptions struct {
	URL      string
	Password string // wins over one in the URL
	CAFile   string // of PEM certificates to trust in place of the system's
}

// connections is enough to keep a worker busy over a slow link. Each is held for one round trip.
const connections = 32

// Queue is a connection to Redis, real or embedded. It is safe for concurrent use.
type Queue struct {
	dial      connector
	redis     redis.UniversalClient
	inspector *asynq.Inspector
	name      string
	stop      func() // the embedded server; nil for a real one
}

type connector func() redis.UniversalClient

// MakeRedisClient implements asynq.RedisConnOpt.
func (c connector) MakeRedisClient() any { return c() }

// OpenQueue checks the options, but does not yet connect. No error holds a password.
func OpenQueue(options RedisOptions) (*Queue, error) {
	q := new(Queue)
	if options.URL == "" {
		q.embed()
	} else if err := q.parse(options); err != nil {
		return nil, err
	}
	q.redis = q.dial()
	q.inspector = asynq.NewInspectorFromRedisClient(q.redis)
	return q, nil
}

// embed starts a Redis in memory. It listens on no port.
func (q *Queue) embed() {
	server := miniredis.NewMiniRedis()
	ctx, cancel := context.WithCancel(context.Background())
	go every(ctx, time.Second, func() { server.FastForward(time.Second) }) // or no key would expire
	q.name = "the embedded queue"
	q.stop = func() { cancel(); server.Close() }
	q.dial = func() redis.UniversalClient {
		return redis.NewClient(&redis.Options{
			Dialer:   func(context.Context, string, string) (net.Conn, error) { return server.Dial() },
			Protocol: 2, DisableIdentity: true, PoolSize: 4, ReadTimeout: time.Minute,
		})
	}
}

var (
	sentinelURL = regexp.MustCompile(`^(rediss?)-sentinel://(.*@)?([^/?@]+)(/\d*)?\?master=([^&@]+)$`)
	errRedisURL = errors.New("--redis is not a URL such as redis://host:6379/0, rediss://host:6380 or " +
		"redis-sentinel://host1:26379,host2:26379?master=NAME; a password with special characters goes in --redis-password")
)

func (q *Queue) parse(options RedisOptions) error {
	url := options.URL
	sentinel := sentinelURL.FindStringSubmatch(url)
	if sentinel != nil {
		url = sentinel[1] + "://" + sentinel[2] + "sentinel" + sentinel[4]
	}
	o, err := redis.ParseURL(url)
	if err != nil {
		return errRedisURL // the library's message may quote the password
	}
	if options.CAFile != "" {
		if o.TLSConfig == nil {
			return errors.New("--redis-ca needs a rediss:// URL")
		}
		if o.TLSConfig.RootCAs, err = readCertificates(options.CAFile); err != nil {
			return err
		}
	}
	inURL := o.Password
	o.Password, o.PoolSize = cmp.Or(options.Password, inURL), cmp.Or(o.PoolSize, connections)
	if sentinel == nil {
		q.name = "Redis at " + o.Addr
		q.dial = func() redis.UniversalClient { own := *o; return redis.NewClient(&own) }
		return nil
	}
	var addresses []string
	for address := range strings.SplitSeq(sentinel[3], ",") {
		if _, _, err := net.SplitHostPort(address); err != nil {
			address += ":26379"
		}
		addresses = append(addresses, address)
	}
	if o.TLSConfig != nil {
		o.TLSConfig = &tls.Config{RootCAs: o.TLSConfig.RootCAs, MinVersion: tls.VersionTLS12} // each host has its own name
	}
	q.name = fmt.Sprintf("Redis %q through Sentinel at %s", sentinel[5], sentinel[3])
	q.dial = func() redis.UniversalClient {
		return redis.NewFailoverClient(&redis.FailoverOptions{
			MasterName: sentinel[5], SentinelAddrs: addresses, SentinelPassword: cmp.Or(inURL, o.Password),
			Username: o.Username, Password: o.Password, DB: o.DB, TLSConfig: o.TLSConfig, PoolSize: o.PoolSize,
		})
	}
	return nil
}

func readCertificates(path string) (*x509.CertPool, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--redis-ca: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("--redis-ca: %s holds no PEM certificate", path)
	}
	return pool, nil
}

// Check connects, and refuses a Redis that would lose tasks or cannot run asynq's scripts.
func (q *Queue) Check(ctx context.Context) error {
	if q.Embedded() {
		return nil
	}
	text, err := q.redis.Info(ctx).Result() // hosted ones may bar CONFIG
	var untrusted *tls.CertificateVerificationError
	switch {
	case redis.IsAuthError(err):
		return fmt.Errorf("%s refused the login: check --redis-password: %w", q, err)
	case errors.As(err, &untrusted):
		return fmt.Errorf("%s has a certificate that is not trusted: check --redis-ca: %w", q, err)
	case err != nil:
		return fmt.Errorf("%s does not answer: check --redis: %w", q, err)
	}
	if err := checkInfo(text); err != nil {
		return fmt.Errorf("%s %w", q, err)
	}
	return nil
}

func checkInfo(text string) error {
	info := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		info[key] = value
	}
	var major, minor int
	parts, _ := fmt.Sscanf(info["redis_version"], "%d.%d", &major, &minor)
	switch policy := info["maxmemory_policy"]; {
	case info["redis_mode"] == "sentinel":
		return errors.New("is a Sentinel: give --redis as redis-sentinel://HOST:PORT?master=NAME")
	case info["cluster_enabled"] == "1":
		return errors.New("is a Redis Cluster, which asynq cannot use: give --redis a single Redis or Sentinel")
	case parts == 2 && major*100+minor < 602:
		return fmt.Errorf("is version %s, and hearth needs 6.2 or later", info["redis_version"])
	case info["role"] == "slave":
		return errors.New("is a read-only replica: give --redis the primary")
	case strings.HasPrefix(policy, "allkeys-"):
		// The volatile policies evict only keys with an expiry, and the loss of ours is repaired.
		return fmt.Errorf("has maxmemory-policy %s and may evict queued tasks: set it to noeviction", policy)
	}
	return nil
}

// Embedded reports whether the queue lives in this process, which must then do the work too.
func (q *Queue) Embedded() bool { return q.stop != nil }

// ConnOpt lets asynq's own tools connect.
func (q *Queue) ConnOpt() asynq.RedisConnOpt { return q.dial }

// String names the queue, with no password.
func (q *Queue) String() string { return q.name }

// Close ends the connection.
func (q *Queue) Close() {
	_ = q.redis.Close() // nothing is left to send
	if q.stop != nil {
		q.stop()
	}
}

// every calls do at each interval until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	for pause(ctx, interval) == nil {
		do()
	}
}

// pause waits for d, or returns the reason why ctx ended first.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
