package witness

import (
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestMissingSecretMayComeFromAnotherPod(t *testing.T) {
	store := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "store", UID: "store"}}
	issuer := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "issuer", UID: "issuer"}}
	for want, pods := range map[time.Duration][]*corev1.Pod{patience: {store}, longPatience: {store, issuer}} {
		d := newDoctor(nil)
		d.warnings = []corev1.Event{{InvolvedObject: corev1.ObjectReference{UID: store.UID}, Reason: "FailedMount", Message: `secret "certs" not found`}}
		if got := d.symptoms(&scene{pods: pods}); len(got) != 1 || got[0].after != want {
			t.Errorf("with %d pods, the symptoms are %+v; want one that is certain after %s", len(pods), got, want)
		}
	}
}

func TestDoctorBlamesTheRevisionOnlyWhenCertain(t *testing.T) {
	waiting := func(reason, message string, restarts int32) corev1.PodStatus {
		return corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
			Image: "app", RestartCount: restarts, State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}},
			LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}},
		}}}
	}
	unscheduled := func(message string) corev1.PodStatus {
		return corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: message}}}
	}
	for name, c := range map[string]struct {
		status corev1.PodStatus
		want   string
	}{
		"starting":         {waiting("ContainerCreating", "", 0), "nothing"},
		"one crash":        {waiting("CrashLoopBackOff", "", 1), "nothing"},
		"a crash loop":     {waiting("CrashLoopBackOff", "", 2), "certain"},
		"no such image":    {waiting("ErrImagePull", "app: not found", 0), "certain"},
		"no registry":      {waiting("ErrImagePull", "no such host", 0), "doubtful"},
		"no such Secret":   {waiting("CreateContainerConfigError", "secret not found", 0), "certain"},
		"no such claim":    {unscheduled(`persistentvolumeclaim "home" not found`), "certain"},
		"a claim to bind":  {unscheduled("pod has unbound immediate PersistentVolumeClaims"), "nothing"},
		"no such node":     {unscheduled("didn't match Pod's node affinity/selector"), "doubtful"},
		"no room":          {unscheduled("Insufficient cpu"), "crowded"},
		"it became better": {newRollout().pod.Status, "nothing"},
	} {
		r, d := newRollout(), newDoctor(New(Options{}))
		r.pod.Status = c.status
		for _, sym := range d.symptoms(r.scene) {
			if sym.after > 0 && d.examine(t.Context(), r.scene) != nil {
				t.Errorf("%s: a symptom counts before it has lasted", name)
			}
			d.since[sym.key] = time.Now().Add(-time.Hour)
		}
		got := "nothing"
		if trouble, ok := errors.AsType[*Trouble](d.examine(t.Context(), r.scene)); ok {
			got = map[[2]bool]string{{false, false}: "certain", {true, false}: "doubtful", {true, true}: "crowded"}[[2]bool{trouble.Doubtful, trouble.Crowded}]
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
