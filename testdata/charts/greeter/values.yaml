greeting: hello
password: none
imageName: registry.k8s.io/lab/busybox:1
