//go:build integration

package main

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

const chartFolder = "../../charts/hearth"

// chartPod is what a kubelet reads of a rendered pod.
type chartPod struct {
	Containers []chartContainer
	Volumes    []struct {
		Name   string
		Secret struct {
			Name  string `yaml:"secretName"`
			Items []struct{ Key, Path string }
		}
	}
}

type chartContainer struct {
	Name string
	Args []string
	Env  []struct {
		Name, Value string
		From        struct {
			Secret struct{ Name, Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Startup   chartProbe `yaml:"startupProbe"`
	Liveness  chartProbe `yaml:"livenessProbe"`
	Readiness chartProbe `yaml:"readinessProbe"`
}

type chartProbe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

func chartCheck(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func chartOutput(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &complaints)
	}
	return out
}

// chartPods lints and renders the chart with a file of values from ci/, and then the settings.
func chartPods(t *testing.T, values string, settings ...string) (pods []chartPod) {
	flags := []string{chartFolder, "--values", chartFolder + "/ci/" + values, "--set", strings.Join(settings, ",")}
	chartOutput(t, exec.Command("helm", append([]string{"lint", "--strict"}, flags...)...))
	decoder := yaml.NewDecoder(bytes.NewReader(chartOutput(t, exec.Command("helm", append([]string{"template", "hearth"}, flags...)...))))
	for {
		var object struct {
			Kind string
			Spec struct{ Template struct{ Spec chartPod } }
		}
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return pods
		} else if chartCheck(t, err); object.Kind == "Deployment" {
			pods = append(pods, object.Spec.Template.Spec)
		}
	}
}

// chartRunning is a container that runs as a process.
type chartRunning struct {
	env  []string
	urls map[string]string // by the port's name
}

// start does a kubelet's part. Only the container's ports and mount paths are replaced, by free
// loopback ports and temporary folders. secrets is keyed by name/key.
func (p chartPod) start(t *testing.T, secrets map[string]string) chartRunning {
	secret := func(name, key string) string {
		value, ok := secrets[name+"/"+key]
		if !ok {
			t.Fatalf("there is no key %q in a Secret %q", key, name)
		}
		return value
	}
	c, running := p.Containers[0], chartRunning{urls: map[string]string{}}
	var moves []string
	for _, port := range c.Ports {
		address := storetest.FreeAddr(t)
		running.urls[port.Name], moves = "http://"+address, append(moves, "=:"+strconv.Itoa(port.Number), "="+address)
	}
	for _, mount := range c.Mounts {
		folder := t.TempDir()
		moves = append(moves, "="+mount.Path, "="+folder)
		for _, volume := range p.Volumes {
			for _, item := range volume.Secret.Items {
				if volume.Name == mount.Name {
					chartCheck(t, os.WriteFile(filepath.Join(folder, item.Path), []byte(secret(volume.Secret.Name, item.Key)), 0o600))
				}
			}
		}
	}
	move, cmd := strings.NewReplacer(moves...).Replace, exec.Command("hearth")
	for _, arg := range c.Args {
		cmd.Args = append(cmd.Args, move(arg))
	}
	for _, v := range c.Env {
		if v.From.Secret.Name != "" {
			v.Value = secret(v.From.Secret.Name, v.From.Secret.Key)
		}
		running.env = append(running.env, move(v.Name+"="+v.Value))
	}
	var log bytes.Buffer
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = running.env, t.TempDir(), &log, &log
	chartCheck(t, cmd.Start())
	t.Cleanup(func() {
		if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil || t.Failed() {
			t.Errorf("%s ended with %v:\n%s", c.Name, err, &log)
		}
		if written, _ := os.ReadDir(cmd.Dir); len(written) > 0 {
			t.Errorf("%s wrote %v outside its volumes", c.Name, written)
		}
		for name, value := range secrets {
			if !strings.HasSuffix(name, "_ID") && strings.Contains(log.String(), value) {
				t.Errorf("%s logged %s", c.Name, name)
			}
		}
	})
	for _, probe := range []chartProbe{c.Startup, c.Liveness, c.Readiness} {
		chartAwait(t, c.Name+" to pass "+probe.Get.Path, func() bool {
			return chartStatus(running.urls[probe.Get.Port]+probe.Get.Path) == http.StatusOK
		})
	}
	return running
}

func (r chartRunning) exec(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("hearth", args...)
	cmd.Env = r.env
	return string(chartOutput(t, cmd))
}

func chartStatus(url string) int {
	response, err := http.Get(url)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func chartAwait(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func chartStart(t *testing.T, pods []chartPod, secrets map[string]string) map[string]chartRunning {
	secrets["hearth-s3/AWS_ACCESS_KEY_ID"], secrets["hearth-s3/AWS_SECRET_ACCESS_KEY"] = storetest.AccessKey, storetest.SecretKey
	secrets["hearth-monitor/password"] = "the-monitor-password"
	roles := map[string]chartRunning{}
	for _, pod := range pods {
		roles[pod.Containers[0].Name] = pod.start(t, secrets)
	}
	if len(roles) != 3 {
		t.Fatalf("the chart has %d roles", len(roles))
	}
	chartAwait(t, "the monitor's login page", func() bool { return chartStatus(roles["monitor"].urls["http"]+"/login") != 0 })
	if status := chartStatus(roles["monitor"].urls["http"] + "/api/runs"); status != http.StatusUnauthorized {
		t.Errorf("the monitor answers %d with no login", status)
	}
	return roles
}

func TestChartWithDefaultsRunsAFleet(t *testing.T) {
	minio, redis := storetest.Minio(t), storetest.Redis(t)
	worker := chartStart(t, chartPods(t, "least-values.yaml", "store.endpoint="+minio.Endpoint, "redis.url="+redis.URL), map[string]string{})["worker"]
	worker.exec(t, "synth", "--households=3", "--store=s3://hearth/least")
	if out := worker.exec(t, "enqueue", "--all", "--wait", "--json"); !strings.Contains(out, `"mined":3`) {
		t.Error(out)
	}
	if out := worker.exec(t, "doctor"); strings.Count(out, "ok  ") != strings.Count(out, "\n") {
		t.Error(out)
	}
}

func TestChartWithEverythingTakesADropToAnExport(t *testing.T) {
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(hook.Close)
	certificate, certificateFile, keyFile := chartCertificate(t)
	_, tlsPort, _ := net.SplitHostPort(storetest.FreeAddr(t))
	minio := storetest.Minio(t)
	storetest.Redis(t, "--requirepass", "the-redis-password", "--tls-port", tlsPort, "--tls-auth-clients", "no",
		"--tls-cert-file", certificateFile, "--tls-key-file", keyFile)
	_, err := minio.Bucket(t, "drops").Put(t.Context(), "monday.csv", chartOutput(t, exec.Command("hearth", "synth", "--households=3")), bucket.Always())
	chartCheck(t, err)

	chartStart(t, chartPods(t, "most-values.yaml", "store.endpoint="+minio.Endpoint, "redis.url=rediss://127.0.0.1:"+tlsPort), map[string]string{
		"redis/password": "the-redis-password", "redis-ca/ca.crt": certificate,
		"webhook/url": hook.URL + "/the-hook", "webhook/secret": "the-webhook-secret-of-some-length",
	})
	var manifest []byte
	chartAwait(t, "the export", func() bool {
		manifest, _, err = bucket.Get(t.Context(), minio.Bucket(t, "tables"), "manifest.json")
		return err == nil
	})
	if !bytes.Contains(manifest, []byte(`"households": 3`)) || !bytes.Contains(manifest, []byte("routines.csv")) {
		t.Errorf("the manifest is %s", manifest)
	}
}

// chartCertificate borrows httptest's certificate for 127.0.0.1.
func chartCertificate(t *testing.T) (text, certificateFile, keyFile string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	certificateFile, keyFile = filepath.Join(t.TempDir(), "redis.crt"), filepath.Join(t.TempDir(), "redis.key")
	chartCheck(t, cmp.Or(err, os.WriteFile(certificateFile, certificate, 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)))
	return string(certificate), certificateFile, keyFile
}

func TestChartRefusesWrongValues(t *testing.T) {
	for setting, named := range map[string]string{
		"store.url=":                         "store.url",
		"store.url=/data":                    "/store/url",
		"redis.url=redis://:secret@redis":    "/redis/url",
		"worker.autoscaling.minReplicas=0":   "minReplicas",
		"worker.autoscaling.minReplicas=11":  "maxReplicas",
		"worker.replica=3":                   "replica",
		"monitor.existingSecret=":            "existingSecret",
		"monitor.ingress.enabled=true":       "host",
		"scheduler.export=/lost-with-my-pod": "export",
	} {
		out, err := exec.Command("helm", "template", "hearth", chartFolder, "--set", "store.url=s3://hearth", "--set", setting).CombinedOutput()
		if err == nil || !strings.Contains(strings.ReplaceAll(string(out), ".", "/"), strings.ReplaceAll(named, ".", "/")) {
			t.Errorf("%s: %v\n%s", setting, err, out)
		}
	}
}
