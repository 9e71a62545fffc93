version: 1
about: Maven and Gradle, from Maven Central or your mirror
allow_hosts: [repo.maven.apache.org, repo1.maven.org, plugins.gradle.org, plugins-artifacts.gradle.org]
hosts_in: [~/.m2/settings.xml]
settings: [~/.m2/settings.xml]
# Not the system's settings.xml, which may hold passwords.
read: [/etc/maven/m2.conf, /etc/maven/logging, /etc/maven/toolchains.xml]
# Java takes its home from the account, and not from HOME.
set: {MAVEN_OPTS: -Duser.home=~}
keep: [~/.m2/repository, ~/.gradle/caches]
