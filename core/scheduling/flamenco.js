// A Flamenco job type. Copy it into the Manager's scripts folder, as stereostyle.js.
// It has not been run in a Flamenco Manager.

const JOB_TYPE = {
  label: "StereoStyle",
  description: "Render and paint a shot, as written by `stereostyle farm`",
  settings: [{ key: "steps", type: "string", required: true, description: "The job's steps, as JSON" }],
};

function compileJob(job) {
  let earlier = [];
  for (const step of JSON.parse(job.settings.steps)) {
    const tasks = step.chunks.map((chunk) => {
      const task = author.Task(`${step.name}-${chunk}`, step.name === "render" ? "blender" : "misc");
      task.addCommand(author.Command("exec", { exe: step.command[0], args: step.command.slice(1).concat([`--frames=${chunk}`]) }));
      earlier.forEach((before) => task.addDependency(before));
      job.addTask(task);
      return task;
    });
    earlier = tasks;
  }
}
