package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const s3Scheme = "s3://"

// Auth says where S3 credentials come from.
type Auth string

// The sources of credentials.
const (
	Keys      Auth = "keys"      // the AWS_* variables, else the profile in ~/.aws/credentials
	Role      Auth = "role"      // a web identity token or a metadata service
	Anonymous Auth = "anonymous" // none, for a public bucket
)

// S3Options say how to reach S3. What is left empty comes from the usual AWS_* variables.
type S3Options struct {
	Endpoint             string // a URL
	Auth                 Auth   // Keys if empty
	AccessKey, SecretKey string
}

// Every task in flight may hold a connection, and minio-go would keep only 16.
const idleConnections = 1024

// NewS3 returns the bucket at s3://bucket/prefix.
func NewS3(location string, options S3Options) (*S3, error) {
	name, prefix, _ := strings.Cut(strings.TrimPrefix(location, s3Scheme), "/")
	if s3utils.CheckValidBucketName(name) != nil {
		return nil, errors.New("an S3 location is s3://bucket/prefix, with a valid bucket name and no credentials")
	}
	if prefix = strings.Trim(prefix, "/"); prefix != "" {
		prefix += "/"
	}
	if checkFolder(context.Background(), prefix) != nil {
		return nil, fmt.Errorf("the prefix of %s has an empty, . or .. part", location)
	}
	endpoint, err := options.endpoint()
	if err != nil {
		return nil, err
	}
	creds, err := options.credentials()
	if err != nil {
		return nil, err
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	transport.DialContext = (&net.Dialer{Timeout: 5 * time.Second}).DialContext

	// With no region, minio-go asks AWS where the bucket is. Other servers need not be asked.
	region := cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	if region == "" && !s3utils.IsAmazonEndpoint(*endpoint) {
		region = cmp.Or(s3utils.GetRegionFromURL(*endpoint), "us-east-1")
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{Creds: creds, Secure: secure, Transport: transport, Region: region})
	if err != nil {
		return nil, fmt.Errorf("--s3-endpoint: %w", err)
	}
	return &S3{client: *client, bucket: name, prefix: prefix}, nil
}

func (o S3Options) endpoint() (*url.URL, error) {
	text := cmp.Or(o.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("--s3-endpoint is a URL with no path or password, such as http://localhost:9000")
	}
	return u, nil
}

func (o S3Options) credentials() (*credentials.Credentials, error) {
	switch {
	case o.Auth == Role:
		return credentials.NewIAM(""), nil
	case o.Auth == Anonymous:
		return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), nil
	case o.AccessKey != "":
		return credentials.NewStaticV4(o.AccessKey, o.SecretKey, ""), nil
	}
	// A chain that finds nothing goes on anonymously, which would fail later and less clearly.
	chain := credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}})
	if found, err := chain.GetWithContext(nil); err != nil || found.AccessKeyID == "" || found.SecretAccessKey == "" {
		return nil, errors.New("no S3 credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or pass --s3-auth=role")
	}
	return chain, nil
}

// explain adds the setting that is likely at fault.
func explain(err error) error {
	var hint string
	switch minio.ToErrorResponse(err).Code {
	case minio.NoSuchBucket:
		hint = "create the bucket, or correct its name"
	case minio.InvalidAccessKeyID:
		hint = "check AWS_ACCESS_KEY_ID"
	case minio.SignatureDoesNotMatch:
		hint = "check AWS_SECRET_ACCESS_KEY"
	case minio.AuthorizationHeaderMalformed, minio.InvalidRegion, "PermanentRedirect":
		hint = "check AWS_REGION"
	case minio.AccessDenied:
		hint = "check the credentials and the bucket's policy"
	default:
		if _, ok := errors.AsType[*net.OpError](err); !ok {
			return err
		}
		hint = "is the server at --s3-endpoint up?"
	}
	return fmt.Errorf("%w (%s)", err, hint)
}
