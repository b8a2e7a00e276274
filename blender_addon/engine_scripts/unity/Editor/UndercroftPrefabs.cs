using System;
using System.Collections.Generic;
using System.IO;
using System.Text;
using UnityEditor;
using UnityEngine;

namespace Undercroft
{
    /// <summary>
    /// Makes a prefab with colliders and markers beside each level that glTFast imports.
    /// glTFast's importer calls no model postprocessor, so the imported asset itself cannot be changed.
    /// </summary>
    public class UndercroftPrefabs : AssetPostprocessor
    {
        const string Suffix = ".undercroft.prefab";
        const int GlbLengthOffset = 12, GlbTextOffset = 20;

        [Serializable]
        public class Document { public Node[] nodes; }

        [Serializable]
        public class Node { public string name; public Extras extras; }

        [Serializable]
        public class Extras { public string uc_kind, uc_room, uc_engine, uc_json; }

        static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom)
        {
            foreach (var path in imported)
            {
                var extension = Path.GetExtension(path).ToLowerInvariant();
                if (extension == ".glb" || extension == ".gltf")
                    MakePrefab(path, extension == ".glb");
            }
        }

        static void MakePrefab(string path, bool isBinary)
        {
            var model = AssetDatabase.LoadAssetAtPath<GameObject>(path);
            if (model == null)
                return;
            var nodes = JsonUtility.FromJson<Document>(TextOf(path, isBinary)).nodes;
            if (nodes == null || nodes.Length == 0 || nodes[0].extras?.uc_engine != "unity")
                return;
            var extrasByName = new Dictionary<string, Extras>();
            foreach (var node in nodes)
                extrasByName[node.name] = node.extras;

            var level = (GameObject)PrefabUtility.InstantiatePrefab(model);
            try
            {
                // glTFast names a lone root after the file, which may also be the name of a room.
                var isRootKept = level.transform.Find(nodes[0].name) != null;
                foreach (var part in level.GetComponentsInChildren<Transform>(true))
                {
                    Extras extras;
                    if (part == level.transform)
                        SetUp(level, isRootKept ? null : nodes[0].extras);
                    else if (extrasByName.TryGetValue(part.name, out extras))
                        SetUp(part.gameObject, extras);
                }
                PrefabUtility.SaveAsPrefabAsset(level, Path.ChangeExtension(path, Suffix));
            }
            finally
            {
                UnityEngine.Object.DestroyImmediate(level);
            }
        }

        static string TextOf(string path, bool isBinary)
        {
            var bytes = File.ReadAllBytes(path);
            return isBinary
                ? Encoding.UTF8.GetString(bytes, GlbTextOffset, BitConverter.ToInt32(bytes, GlbLengthOffset))
                : Encoding.UTF8.GetString(bytes);
        }

        static void SetUp(GameObject part, Extras extras)
        {
            if (extras == null)
                return;
            var filter = part.GetComponent<MeshFilter>();
            var isTrigger = extras.uc_kind == "trigger";
            if (filter != null && (isTrigger || extras.uc_kind == "collider"))
            {
                var collider = part.AddComponent<MeshCollider>();
                collider.sharedMesh = filter.sharedMesh;
                // Only a convex collider can be a trigger.
                collider.convex = isTrigger;
                collider.isTrigger = isTrigger;
                part.GetComponent<MeshRenderer>().enabled = false;
            }
            if (!string.IsNullOrEmpty(extras.uc_json))
            {
                var marker = part.AddComponent<UndercroftMarker>();
                marker.kind = extras.uc_kind;
                marker.room = extras.uc_room;
                marker.json = extras.uc_json;
            }
        }
    }
}
