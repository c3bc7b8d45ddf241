package blob

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// bucket is a backend in S3, or a service that speaks its protocol.
type bucket struct {
	client       minio.Core
	name, prefix string
}

// openBucket takes the endpoint, region and credentials from the variables and
// files that AWS's own tools read.
func openBucket(ctx context.Context, where string) (*bucket, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("AWS_ENDPOINT_URL is not an address such as https://s3.example.com")
	}
	sources := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	// A role is asked for only where the platform says that there is one.
	if cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")) != "" {
		sources = append(sources, &credentials.IAM{})
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.NewChainCredentials(sources), Secure: endpoint.Scheme != "http", Region: os.Getenv("AWS_REGION"), MaxRetries: 4,
	})
	if err != nil {
		return nil, err
	}
	b := &bucket{client: *client}
	b.name, b.prefix, _ = strings.Cut(where, "/")
	exists, err := client.BucketExists(ctx, b.name)
	if err == nil && !exists {
		err = errors.New("there is no such bucket")
	}
	return b, err
}

func (b *bucket) put(ctx context.Context, key string, content io.Reader, size int64) error {
	_, err := b.client.Client.PutObject(ctx, b.name, path.Join(b.prefix, key), content, size, minio.PutObjectOptions{})
	return err
}

func (b *bucket) get(ctx context.Context, key string) (io.ReadCloser, error) {
	content, _, _, err := b.client.GetObject(ctx, b.name, path.Join(b.prefix, key), minio.GetObjectOptions{})
	return content, notExist(err)
}

func (b *bucket) modified(ctx context.Context, key string) (time.Time, error) {
	info, err := b.client.StatObject(ctx, b.name, path.Join(b.prefix, key), minio.StatObjectOptions{})
	return info.LastModified, notExist(err)
}

func notExist(err error) error {
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return fs.ErrNotExist
	}
	return err
}
