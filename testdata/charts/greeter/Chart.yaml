apiVersion: v2
name: greeter
description: What the tests and the lab install. It has one of each thing that makes a chart hard to apply.
version: 1.0.0
