// Package transcript plays the stories in pkg/controller/*/testdata/*.txt. They run the real controllers with
// test/driver, one pass at a time and in virtual time.
//
// A story is a list of steps with a blank line between them. A step is a command, its input if it takes one,
// a line "----", and what the controllers then do. Lines that begin with # before a command are comments.
// Write the commands, and let `make transcripts` fill in the rest.
//
//	controllers NAME...          start these, named as in --controllers; a second time, it is a restart
//	create                       create the objects in the input: YAML, with "---" between them
//	patch KIND NAME              change objects by the input, a strategic merge patch in YAML
//	delete KIND NAME             delete objects
//	pods ready|unready NAME      bind pods to the node "node", give them an address and run them
//	pods crash NAME              restart pods' containers, and leave them in CrashLoopBackOff
//	pods succeed NAME            end pods with exit code 0
//	pods fail NAME [CODE]        end pods with exit code 1, or CODE
//	pods gone NAME               finish the termination of deleted pods
//	pods use NAME CPU            set what pods use, for autoscalers
//	metric NAME [VALUE]          set an Object or External metric, or take it away
//	budget charges NAME          ask for the eviction of pods, up to the point at which they would be deleted
//	admission refuses VERB KIND  refuse to create, update, patch or delete that kind, with the input as the message
//	admission allows             end all refusals
//	wait DURATION                let time pass
//
// A NAME may contain *. New objects go into the namespace "default". Nothing else acts: time stands still outside wait,
// pods change only when told to, and no garbage is collected. Watches never lag; that is for test/simulation.
//
// The output has a line for each write, with its time, its controller and its reason, and for each Warning event.
// Below a write are the fields that it changed, where -field is a removal. A new object is compared with the last
// one of its kind that the controllers created.
//
// The controller of a new kind needs only its entry in the catalog and its kinds in the table of internal/kube/object.
// If it counts on fields that the server fills in, add them to defaults_test.go.
package transcript
