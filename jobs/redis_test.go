package jobs

import (
	"strings"
	"testing"
)

func TestRedisURLs(t *testing.T) {
	for url, want := range map[string]string{
		"redis://:sesame@127.0.0.1:7/3":                                   "Redis at 127.0.0.1:7",
		"rediss://user:sesame@127.0.0.1":                                  "Redis at 127.0.0.1:6379",
		"redis-sentinel://:sesame@127.0.0.1:7,127.0.0.1:8/1?master=homes": `Redis "homes" through Sentinel at 127.0.0.1:7,127.0.0.1:8`,
		"127.0.0.1:6379":                     errRedisURL.Error(),
		"redis://:sesame/%@127.0.0.1":        errRedisURL.Error(),
		"redis-sentinel://:sesame@127.0.0.1": errRedisURL.Error(),
	} {
		var q Queue
		if err := q.parse(RedisOptions{URL: url}); err != nil {
			q.name = err.Error()
		}
		if q.name != want {
			t.Errorf("%s gave %q, want %q", url, q.name, want)
		}
	}
}

func TestAnUnfitRedisIsRefused(t *testing.T) {
	for info, want := range map[string]string{
		"redis_version:6.0.16\r\n":                                  "6.2",
		"redis_version:7.2.4\r\ncluster_enabled:1\r\n":              "Cluster",
		"redis_version:7.2.4\r\nmaxmemory_policy:allkeys-lfu\r\n":   "noeviction",
		"redis_version:7.2.4\r\nrole:slave\r\n":                     "replica",
		"redis_version:10.0.1\r\nmaxmemory_policy:volatile-lru\r\n": "",
	} {
		if err := checkInfo(info); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", info, err, want)
		}
	}
}
