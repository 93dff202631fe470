package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestMonitorShowsTheDemoWithNoRedis(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "hearth", "demo", "--store", store).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	monitor := exec.CommandContext(t.Context(), "hearth", "monitor", "--store", store, "--listen", "127.0.0.1:0")
	output, err := monitor.StdoutPipe()
	if err == nil {
		err = monitor.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = monitor.Wait() }) // the end of the test kills it
	line, _ := bufio.NewReader(output).ReadString('\n')
	link := regexp.MustCompile(`(http://127\.0\.0\.1:\d+)(/\?token=\w{26})\n`).FindStringSubmatch(line)
	if link == nil {
		t.Fatalf("no link in %q", line)
	}

	cookies, _ := cookiejar.New(nil)
	visitor := http.Client{Jar: cookies}
	for _, step := range [][2]string{
		{"/runs", `"error":"log in`},
		{link[2], "refreshed"},
		{"/runs", "Whole fleet"},
		{"/households?q=family", "family-000001"},
		{"/households/family-000001", "day by day"},
		{"/queues/", "Asynq"},
		{"/api/households/family-000001/routines", `"analysis":"routines"`},
	} {
		response, err := visitor.Get(link[1] + step[0])
		if err != nil {
			t.Fatal(err)
		}
		page, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || !strings.Contains(string(page), step[1]) {
			t.Errorf("%s lacks %q: %s, %v", step[0], step[1], response.Status, err)
		}
	}
}
