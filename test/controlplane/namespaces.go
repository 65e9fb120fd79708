package controlplane

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/workloadcontrollermanager/workload-controller-manager/deploy"
)

const (
	// optInName is the name of the manifest's namespace, Deployment and service account.
	optInName = "workload-controller-manager"
	// OptInUser is the identity of a manager that was installed for opt-in namespaces.
	OptInUser = "system:serviceaccount:" + optInName + ":" + optInName
)

// InstallOptIn applies the shipped manifest for opt-in namespaces. It returns the flags with which StartManager runs our binary
// as the manifest's pod would: with its arguments, its service account and an election.
func (c *ControlPlane) InstallOptIn(ctx context.Context) (flags []string, err error) {
	apply := c.Kubectl(ctx, "apply", "--warnings-as-errors", "--filename=-")
	apply.Stdin = strings.NewReader(deploy.OptInNamespaces())
	if output, err := apply.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("applying the manifest: %w\n%s", err, output)
	}
	deployment, err := c.Client.AppsV1().Deployments(optInName).Get(ctx, optInName, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	pod := deployment.Spec.Template.Spec
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * time.Hour / time.Second))}}
	token, err := c.Client.CoreV1().ServiceAccounts(optInName).CreateToken(ctx, pod.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}

	config, err := clientcmd.LoadFromFile(c.Kubeconfig)
	if err != nil {
		return nil, err
	}
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Token: token.Status.Token}
	kubeconfig := c.path("opt-in.kubeconfig")
	flags = slices.Concat(pod.Containers[0].Args, []string{"--kubeconfig=" + kubeconfig, "--use-service-account-credentials=false", "--leader-elect=true"})
	return flags, clientcmd.WriteToFile(*config, kubeconfig)
}

// SetOptedIn gives a namespace the label that opts it in, or removes that.
func (c *ControlPlane) SetOptedIn(ctx context.Context, namespace string, optedIn bool) error {
	value := "null"
	if optedIn {
		value = `"true"`
	}
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:%s}}}`, optInName+"/managed", value)
	_, err := c.Client.CoreV1().Namespaces().Patch(ctx, namespace, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// WholeStockFlags make stock run all its default controllers, as on a managed cluster, but for those that are named.
func (c *ControlPlane) WholeStockFlags(but ...string) []string {
	controllers := "--controllers=*"
	for _, name := range but {
		controllers += ",-" + name
	}
	// Simulated nodes send no heartbeats, and stock would soon mark all their pods as not ready.
	return []string{controllers, "--node-monitor-grace-period=24h", "--flex-volume-plugin-dir=" + c.path("volume-plugins")}
}

// ByKeptOutController reports whether a request is by one of the four controllers of stock that the policy keeps out.
func (r Request) ByKeptOutController() bool {
	account, _ := strings.CutPrefix(r.User, "system:serviceaccount:kube-system:")
	return slices.Contains([]string{"deployment-controller", "replicaset-controller", "statefulset-controller", "daemon-set-controller"}, account)
}
