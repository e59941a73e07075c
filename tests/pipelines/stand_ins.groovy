// groovy stand_ins.groovy CASES.json
// Runs Jenkinsfiles against stand-ins for Jenkins's steps, and prints what each did as JSON.
// A case names a file, build parameters, and faults: for "SCRIPT RUN", what its next calls do.
// The stand-ins treat failures, timeouts and aborts as the plugins' sources do. They know nothing of CPS or the sandbox.
import groovy.json.JsonOutput
import groovy.json.JsonSlurper
import org.codehaus.groovy.control.CompilerConfiguration

class Interruption extends InterruptedException {
  boolean byTimeout
  // Jenkins clears this once the interruption has left the timeout that caused it.
  boolean actual = true
}

abstract class Steps extends Script {
  Map<String, String> env = [BUILD_TAG: 'jenkins-lab-1']
  Map<String, String> params = [:]
  Map<String, List<String>> faults = [:]
  Map scm = [:]
  Map<String, Object> scope = [secrets: []]
  Map<String, String> disk = [:]
  Map<String, Object> log = [result: 'SUCCESS', calls: [], errors: [], published: [], archived: [], checkouts: []]

  void within(Map change, Closure body) {
    Map before = scope
    scope = scope + change
    try { body() } finally { scope = before }
  }

  String path(String file) {
    assert scope.node: 'this step needs a workspace'
    return scope.node + ':' + (scope.dir ? scope.dir + '/' : '') + file
  }

  void worsen(String result) {
    List<String> order = ['SUCCESS', 'UNSTABLE', 'FAILURE', 'ABORTED']
    log.result = [log.result, result].max { order.indexOf(it) }
  }

  void caught(Exception fault) {
    log.errors << (fault.message ?: 'interrupted')
    worsen(fault instanceof Interruption ? 'ABORTED' : 'FAILURE')
  }

  void sh(String script) {
    log.calls << [script: script, env: env] + scope
    List<String> next = faults[script + ' ' + env.RIGPLAN_RUN]
    String fault = next ? next.remove(0) : ''
    if (script == 'test' && fault != 'silent') {
      disk[path(env.RIGPLAN_RESULTS + '/tests.xml')] = fault == 'red' ? '<testcase><failure/></testcase>' : '<testcase/>'
    }
    if (fault in ['hang', 'abort']) throw new Interruption(byTimeout: fault == 'hang')
    if (fault in ['fail', 'red']) error('script returned exit code 1')
  }

  void timeout(Map options, Closure body) {
    assert options.unit == 'SECONDS' && scope.lock && !scope.node
    try {
      within([seconds: options.time], body)
    } catch (Interruption stop) {
      stop.actual = !stop.byTimeout
      throw stop
    }
  }

  void retry(int count, Closure body) {
    try {
      body()
    } catch (Exception fault) {
      if (count <= 1 || (fault instanceof Interruption && fault.actual)) throw fault
      retry(count - 1, body)
    }
  }

  void catchError(Map options, Closure body) {
    try {
      body()
    } catch (Exception fault) {
      if (fault instanceof Interruption && fault.actual && options.catchInterruptions == false) throw fault
      caught(fault)
    }
  }

  void withEnv(List<String> entries, Closure body) {
    Map<String, String> before = env
    env = env + entries.collectEntries { it.split('=', 2) as List }
    try { body() } finally { env = before }
  }

  Map junit(Map options) {
    Map<String, String> reports = disk.findAll { it.key.startsWith(path(options.testResults - '**/*.xml')) && it.key.endsWith('.xml') }
    if (!reports) error('No test report files were found')
    log.published.addAll(reports.keySet()*.replaceFirst('.*:', ''))
    int failures = reports.values().count { it =~ '<(failure|error) ?' }
    if (failures) worsen('UNSTABLE')
    return [failCount: failures]
  }

  void lock(Map options, Closure body) {
    assert !scope.node
    within([lock: options.resource], body)
  }

  void node(String label, Closure body) { within([node: label], body) }
  void dir(String folder, Closure body) { within([dir: folder], body) }
  void withCredentials(List<Map> secrets, Closure body) { within([secrets: secrets*.variable], body) }
  void stage(String name, Closure body) { body() }
  void parallel(Map<String, Closure> branches) { branches.values()*.call() }
  void error(String message) { throw new IOException(message) }
  void checkout(Map source) { log.checkouts << path('') }
  void archiveArtifacts(Map options) { log.archived << path(options.artifacts) }
  void deleteDir() { disk = disk.findAll { !it.key.startsWith(path('')) } }
  void writeFile(Map options) { disk[path(options.file)] = options.text }
  String readFile(String file) { disk[path(file)] }
  boolean fileExists(String file) { disk.containsKey(path(file)) }
  boolean isUnix() { true }
  void echo(String message) {}
  void properties(List all) {}
  List parameters(List all) { all }
  Map string(Map options) { options }
}

GroovyShell shell = new GroovyShell(Steps.classLoader, new CompilerConfiguration(scriptBaseClass: 'Steps'))
Closure<Class> compiled = { String file -> shell.parse(new File(file).getText('UTF-8')).class }.memoize()
List<Map> logs = new JsonSlurper().parse(new File(args[0]), 'UTF-8').collect { Map given ->
  Steps build = compiled(given.file).newInstance()
  build.setParams(given.params ?: [:])
  build.setFaults((given.faults ?: [:]).collectEntries { key, faults -> [key, faults.tokenize()] })
  try {
    build.run()
  } catch (Exception fault) {
    build.caught(fault)
  }
  build.log
}
println JsonOutput.toJson(logs)
