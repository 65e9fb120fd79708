package controlplane

import (
	"context"
	"os"
)

// BackUpEtcd saves etcd's data for RestoreEtcd. Both servers are down meanwhile.
func (c *ControlPlane) BackUpEtcd(ctx context.Context) error {
	return c.replaceWhileDown(ctx, c.path("etcd-backup"), c.Etcd.DataDir)
}

// RestoreEtcd puts the backup in place of etcd's data, so that resource versions go back. Both servers are down meanwhile.
func (c *ControlPlane) RestoreEtcd(ctx context.Context) error {
	return c.replaceWhileDown(ctx, c.Etcd.DataDir, c.path("etcd-backup"))
}

func (c *ControlPlane) replaceWhileDown(ctx context.Context, dir, source string) error {
	for _, step := range []func() error{
		c.StopAPIServer, c.Etcd.Stop,
		func() error { return os.RemoveAll(dir) },
		func() error { return os.CopyFS(dir, os.DirFS(source)) },
		c.Etcd.Start,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return c.StartAPIServer(ctx)
}
